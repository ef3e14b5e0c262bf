"""Killed commits are rolled back, and what cannot be rolled back safely is kept and named."""

import itertools
import json
import os
import signal

import pytest
from support import records, trees
from support.interrupt import (
    FILES,
    HALF_WAY,
    SWAP,
    draft_of_updates,
    kill_half_way,
    killed_at,
    stopped_at,
    swapped,
)
from support.processes import mentioning, role_of, wait_until

MIXED = "echo new > a; rm b; rm -r d; mkdir -p n/m; echo 1 > n/m/f; seq 400000 > big; ln -s a l; chmod 700 e"


def words(error):
    return f"{error['message']} {error['remedy']}"


@pytest.fixture
def blocked(either_box):
    """A killed commit, one of whose new files was then edited. Gives that file's name."""
    draft_of_updates(either_box)
    kill_half_way(either_box, "commit")
    name = swapped(either_box)[0]
    either_box.write({name: "my edit"})
    return name


@pytest.mark.parametrize("step", ["commit", "undo", "redo"])
def test_killed_at_each_swap(either_box, step):
    box = either_box
    box.write({"a": "old", "b": "old", "d/c": "old", "e/": ""})
    box.draft(MIXED)
    steps, seen = ["commit", "undo", "redo"], []
    for earlier in steps[: steps.index(step)]:
        box.ysb(earlier)
    before = box.tree()
    for count in itertools.count(1):
        if not killed_at(box, SWAP, count, step):
            break
        seen.append(box.tree())
        box.ysb("maintain", "recover")
        if box.tree() != before:
            break
    after = box.tree()
    assert any(tree not in (before, after) for tree in seen)
    assert " ".join(sorted(after)) == ("a b d d/c e" if step == "undo" else "a big e l n n/m n/m/f")
    assert box.states()[0] == ("undone" if step == "undo" else "committed")
    box.ysb("maintain", "verify")


def test_the_next_writer_rolls_back(either_box):
    box = either_box
    draft, other = draft_of_updates(box), box.draft("echo 1 > other")
    kill_half_way(box, "commit", draft)
    assert "committed" not in box.states()
    box.commit(other)
    assert (swapped(box), sorted(box.tree()), box.states()) == (
        [],
        [*FILES, "other"],
        ["committed", "aborted"],
    )


def test_the_draft_survives_a_killed_commit(box):
    draft_of_updates(box)
    kill_half_way(box, "commit")
    box.commit()
    assert swapped(box) == FILES


def test_restore_rolls_back_an_unfinished_transaction(box):
    draft_of_updates(box)
    kill_half_way(box, "commit")
    box.ysb("maintain", "restore", box.json("log")[0]["id"], "--workspace", box.workspace)
    assert (swapped(box), box.states()) == ([], ["aborted"])


def test_recover_finds_the_workspace_from_anywhere(box):
    draft_of_updates(box)
    kill_half_way(box, "commit")
    box.finish(box.spawn([box.component("maintain"), "recover", "--state-root", box.state], cwd="/"))
    assert swapped(box) == []


def test_a_killed_recovery_is_finished_by_the_next(either_box):
    box = either_box
    draft_of_updates(box)
    before = box.tree()
    kill_half_way(box, "commit")
    assert killed_at(box, SWAP, 2, "maintain", "recover")
    box.ysb("maintain", "recover")
    assert (box.tree(), box.states()) == (before, ["aborted"])


def test_recovery_leaves_a_replaced_workspace_alone(box):
    draft_of_updates(box)
    kill_half_way(box, "commit")
    box.shell("mv project original; cp -a original project", cwd=box.root)
    copy = box.tree()
    box.ysb("maintain", "recover", code=None)
    assert box.tree() == copy
    box.shell("mv project copy; mv original project", cwd=box.root)
    box.ysb("maintain", "recover")
    assert swapped(box) == []


def test_a_commit_whose_host_dies_is_whole_or_absent(box):
    draft_of_updates(box)
    with stopped_at(box, SWAP, HALF_WAY, "commit") as tracer:
        os.kill(role_of(tracer, "ysb"), signal.SIGKILL)
    wait_until(lambda: not mentioning(box.state))
    box.ysb("maintain", "recover")
    assert (swapped(box), box.states()) in [(FILES, ["committed"]), ([], ["aborted"])]


def test_an_edit_in_mid_commit_rolls_it_back(either_box):
    box = either_box
    draft_of_updates(box)
    with stopped_at(box, SWAP, HALF_WAY, "commit", "--json") as process:
        assert FILES[-1] not in swapped(box)
        box.write({FILES[-1]: "my edit"})
    assert json.loads(box.finish(process, 3).stdout)["error"]["paths"] == [FILES[-1]]
    assert (swapped(box), box.read(FILES[-1]), sorted(box.tree())) == ([], "my edit", FILES)


def test_recovery_required_names_both_versions(box, blocked):
    error = box.json("maintain", "recover", code=4)["error"]
    (entry,) = box.json("log")
    assert (error["code"], entry["state"], error["paths"]) == (
        "recovery-required",
        "recovery-required",
        [blocked],
    )
    assert box.read(blocked) == "my edit" and blocked in words(error) and entry["id"] in words(error)
    kept = [path for root in (box.state, box.workspace) for path in trees.holding(root, f"old {blocked}")]
    assert any(str(path.parent) in words(error) for path in kept), (kept, error)


def test_recovery_required_stops_writers_and_outlasts_cleanup(box, blocked):
    draft = box.draft("echo 1 > other")
    assert box.json("commit", draft, code=4)["error"]["code"] == "recovery-required"
    box.set_policy({"history": {"bytes": 1, "days": 1}})
    box.ysb("maintain", "cleanup", code=None)
    assert "other" not in box.tree() and box.states() == ["recovery-required"]
    assert trees.holding(box.state, f"old {blocked}") or trees.holding(box.workspace, f"old {blocked}")


def test_moving_the_file_aside_is_a_way_out(box, blocked):
    box.ysb("maintain", "recover", code=4)
    (box / blocked).rename(box / "aside")
    box.ysb("maintain", "recover")
    assert {path: entry.content for path, entry in box.tree().items()} == {
        "aside": "my edit",
        **{name: f"old {name}" for name in FILES},
    }
    assert box.states() == ["aborted"]


def test_keeping_the_current_file_is_a_way_out(box, blocked):
    box.ysb("maintain", "recover", "--keep-current")
    assert (box.read(blocked), swapped(box), sorted(box.tree())) == ("my edit", [], FILES)
    box.transact("echo 1 > other")
    assert box.states() == ["committed", "aborted"]


def test_recovery_refuses_a_damaged_plan(box):
    draft_of_updates(box)
    kill_half_way(box, "commit")
    plan = records.file_of(box.state / "transactions", "plan_header")
    records.flip(plan, plan.stat().st_size // 2)
    before = box.tree(), trees.snapshot(box.state / "transactions")
    result = box.ysb("maintain", "recover", code=None)
    assert result.returncode in (1, 4) and "damaged" in result.stderr
    assert (box.tree(), trees.snapshot(box.state / "transactions")) == before
