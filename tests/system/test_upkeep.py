"""Upkeep of a state root that several workspaces share."""

import os
import time

import pytest
from support import records
from support.interrupt import draft_of_updates, kill_half_way, swapped

DAY = 24 * 3600


def move_to(box, name):
    box.workspace = box.root / name
    box.workspace.mkdir()


@pytest.fixture(params=["damaged", "newer-format"])
def unreadable(request, box):
    """Gives the code of a fault in the histories of two workspaces, and moves on to a third."""
    for name in "second", "third":
        box.transact("echo 1 > a")
        move_to(box, name)
    for shelf in (box.state / "transactions").iterdir():
        path = box.state / "journal" / shelf.name
        if request.param == "damaged":
            records.flip(path, path.stat().st_size - 60)
        else:
            records.set_version(path, 2)
    return request.param


def test_recover_goes_on_past_an_unreadable_history(box, unreadable):
    draft_of_updates(box)
    kill_half_way(box, "commit")
    answer = box.json("maintain", "recover", code=1)
    assert (answer["error"]["code"], len(answer["recovered"]), swapped(box)) == (unreadable, 1, [])


def test_cleanup_goes_on_past_an_unreadable_history(box, unreadable):
    draft = box.draft("echo 1 > a")
    (changes,) = box.state.glob(f"drafts/*/{draft}/changes")
    changes.unlink()
    answer = box.json("maintain", "cleanup", code=1)
    assert (answer["error"]["code"], [each["name"] for each in answer["removed"]]) == (unreadable, [draft])
    assert not changes.parent.exists()


def surveys(box):
    return set(box.state.glob("cache/" + "[0-9a-f]" * 24))


def old_survey(box):
    """Leaves a survey, and the mark of the last expiry, from a month ago."""
    box.draft("echo 1 > a")
    (survey,) = surveys(box)
    for path in survey, box.state / "cache/expired":
        os.utime(path, (time.time() - 30 * DAY,) * 2)
    return survey


def test_cleanup_removes_old_surveys(box):
    survey = old_survey(box)
    planned = box.json("maintain", "cleanup", "--dry-run")["removed"]
    assert [(each["what"], each["name"]) for each in planned] == [("cache", survey.name)]
    assert survey.exists()
    assert (box.json("maintain", "cleanup")["removed"], surveys(box)) == (planned, set())


def test_a_run_elsewhere_removes_old_surveys(box):
    survey = old_survey(box)
    move_to(box, "second")
    box.draft("echo 1 > a")
    assert len(surveys(box) - {survey}) == len(surveys(box)) == 1
    assert box.json("maintain", "cleanup")["removed"] == []
