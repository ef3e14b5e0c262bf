"""Undo and redo, in any order and under the conflict rules."""

import itertools

import pytest


@pytest.mark.parametrize("order", itertools.permutations("abc"), ids="".join)
def test_independent_transactions_in_any_order(box, order):
    box.write({f"d/{name}": "old" for name in order})
    made = {name: box.transact(f"printf new > d/{name}") for name in "abc"}
    expected = dict.fromkeys(order, "new")
    for (step, content), name in itertools.product([("undo", "old"), ("redo", "new")], order):
        box.ysb(step, made[name])
        expected[name] = content
        assert {name: box.read(f"d/{name}") for name in order} == expected
    assert box.states() == ["committed"] * 3


def test_defaults_walk_back_and_forth(either_box):
    box = either_box
    for number in range(4):
        box.transact(f"printf {number} > a")
    for step, content in zip(["undo"] * 3 + ["redo"] * 2 + ["undo", "redo", "redo"], "21012123", strict=True):
        box.ysb(step)
        assert box.read("a") == content


def test_redo_takes_the_one_last_undone(box):
    made = [box.transact(f"touch {name}") for name in "abc"]
    for index in 0, 2, 1:
        box.ysb("undo", made[index])
    box.ysb("redo")
    assert list(box.tree()) == ["b"]


@pytest.mark.parametrize("step", ["undo", "redo"])
def test_twice_changes_nothing(box, step):
    transaction = box.transact("echo 1 > a")
    if step == "undo":
        box.ysb("undo")
    box.write({"a": "mine"})
    states = box.states()
    assert box.ysb(step, transaction, code=None).returncode in (0, 1, 3)
    assert (box.read("a"), box.states()) == ("mine", states)


def test_a_later_transaction_stands_in_the_way(box):
    first, second = box.transact("echo 1 > a; echo 1 > b"), box.transact("echo 2 > a")
    assert box.conflicts("undo", first) == ["a"]
    box.ysb("undo", second)
    box.ysb("undo", first)
    assert box.tree() == {}
    assert box.conflicts("redo", second) == ["a"]


@pytest.mark.parametrize(
    ("edit", "path"),
    [
        ("printf NEW > edited", "edited"),
        ("rm edited", "edited"),
        ("chmod 600 edited", "edited"),
        ("echo mine > tree/made", "tree/made"),
        ("echo mine > deleted", "deleted"),
        ("ln -sfn other link", "link"),
    ],
)
def test_undo_conflict(either_box, edit, path):
    box = either_box
    box.write({"edited": "old", "deleted": "old"})
    box.transact("printf new > edited; rm deleted; mkdir tree; echo 1 > tree/made; ln -s edited link")
    box.shell(edit)
    assert (box.conflicts("undo"), box.states()) == ([path], ["committed"])


@pytest.mark.parametrize(
    ("edit", "path"), [("echo mine > a", "a"), ("echo mine > n", "n"), ("echo mine > d/b", "d/b")]
)
def test_redo_conflict(box, edit, path):
    box.write({"a": "old", "d/b": "old"})
    box.transact("echo new | tee a n; rm -r d")
    box.ysb("undo")
    box.shell(edit)
    assert (box.conflicts("redo"), box.states()) == ([path], ["undone"])


def test_redo_does_not_delete_what_a_restored_directory_gained(box):
    box.write({"d/a": "old"})
    box.transact("rm -r d")
    box.ysb("undo")
    box.write({"d/mine": "mine"})
    box.ysb("redo", code=None)
    assert box.read("d/mine") == "mine"


def test_undo_of_a_file_that_is_open_for_writing(box):
    box.transact("echo 1 > a")
    with (box / "a").open("a"):
        assert box.conflicts("undo") == ["a"]


@pytest.mark.parametrize("save", ["cat a > ../t; cat ../t > a", "cp a t; mv t a", "touch a"])
def test_the_same_bytes_saved_again_are_no_conflict(box, save):
    box.write({"a": "old"})
    box.transact("printf new > a")
    for step, content in ("undo", "old"), ("redo", "new"):
        box.shell(save)
        box.ysb(step)
        assert box.read("a") == content


def test_an_edit_to_a_file_too_large_for_a_digest(box):
    box.transact("yes | head -c 9000000 > big")
    box.shell("touch -r big ../t; printf X | dd of=big bs=1 seek=4500000 conv=notrunc; touch -r ../t big")
    assert box.conflicts("undo") == ["big"]


def test_created_parents_go_only_if_empty(either_box):
    box = either_box
    box.transact("mkdir -p p/q p/r; echo 1 > p/q/a; echo 2 > p/r/b")
    box.write({"p/q/mine": "mine"})
    whole = box.tree()
    box.ysb("undo")
    assert sorted(box.tree()) == ["p", "p/q", "p/q/mine"]
    box.ysb("redo")
    assert box.tree() == whole


def test_undo_does_not_follow_a_parent_that_became_a_symlink(box):
    box.write({"d/a": "old"})
    box.transact("printf new > d/a")
    box.shell("mv d ../away; ln -s ../away d")
    assert box.conflicts("undo") == ["d/a"]
    assert (box.root / "away/a").read_text() == "new"
