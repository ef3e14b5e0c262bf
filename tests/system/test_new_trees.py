"""A large commit fills each new directory in its slot, and publishes it with one rename."""

import json
import os

import pytest
from support.interrupt import SWAP, killed_at, stopped_at

TREES = "for d in m/in n/in; do mkdir -p $d; for f in $(seq 20); do echo $f > $d/$f; done; done"
ENTRIES = 44


@pytest.fixture(autouse=True)
def draft(box):
    return box.draft(TREES)


def staged_names(box):
    return [name for _, _, names in os.walk(box.state / "transactions") for name in names if name != "plan"]


def test_each_tree_appears_whole(box):
    assert killed_at(box, SWAP, 2, "commit")
    assert len(box.tree()) == ENTRIES / 2
    box.ysb("maintain", "recover")
    assert not box.tree() and not staged_names(box)
    box.ysb("commit")
    assert len(box.tree()) == ENTRIES and (box / "n/in/7").stat().st_nlink == 1


def test_a_name_taken_meanwhile_is_a_conflict_and_keeps_what_is_in_it(box):
    with stopped_at(box, SWAP, 1, "commit", "--json") as process:
        box.write({"n/in/7": "mine"})
    assert json.loads(box.finish(process, 3).stdout)["error"]["paths"] == ["n"]
    assert (sorted(box.tree()), box.read("n/in/7")) == (["n", "n/in", "n/in/7"], "mine")
    assert box.states() == ["aborted"] and not staged_names(box)


def test_recovery_keeps_an_edit_in_a_published_tree(box):
    assert killed_at(box, SWAP, 2, "commit")
    box.write({"m/in/7": "mine"})
    box.ysb("maintain", "recover", code=4)
    assert (sorted(box.tree()), box.read("m/in/7")) == (["m", "m/in", "m/in/7"], "mine")


def test_undo_leaves_a_file_that_was_added_to_a_tree(box):
    box.ysb("commit")
    box.write({"n/in/mine": "mine"})
    box.ysb("undo")
    assert sorted(box.tree()) == ["n", "n/in", "n/in/mine"]
    box.ysb("redo")
    assert len(box.tree()) == ENTRIES + 1


def test_a_tree_inherits_as_if_it_had_been_made_in_place(box):
    box.ysb("discard")
    box.workspace.chmod(0o2775)
    box.draft(TREES)
    box.ysb("commit")
    assert (box / "n/in").stat().st_mode & 0o2000 and not (box / "n/in/7").stat().st_mode & 0o2000
