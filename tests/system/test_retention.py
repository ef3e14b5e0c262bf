"""History is capped by size and by age, and the ten newest transactions always stay."""

import os

import pytest
from support import records, trees

DAY_NS = 86_400 * 10**9
TIMES = {"created", "updated", "oldest", "time"}


def delete(box, name, size):
    """A transaction whose undo copy has this size."""
    box.write({name: os.urandom(size)})
    return box.transact(f"rm {name}")


def fill(box, count=10):
    for number in range(count):
        box.transact(f"touch filler{number}")


def states_of(box, transactions):
    states = {entry["id"]: entry["state"] for entry in box.json("log")}
    return [states[transaction] for transaction in transactions]


def backdate(box, days):
    """Makes all that the state root records older."""

    def older(fields):
        for name, value in fields.items():
            if isinstance(value, dict):
                older(value)
            elif name in TIMES and value:
                fields[name] -= days * DAY_NS

    for path in records.files(box.state / "journal") + list(box.state.glob("drafts/*/*/changes")):
        messages = records.read(path)
        for _, fields in messages:
            older(fields)
        records.rewrite(path, messages)


def test_the_largest_undo_copies_go_first(box):
    made = [
        delete(box, name, size) for name, size in (("small", 1000), ("large", 900_000), ("medium", 200_000))
    ]
    fill(box, 9)
    box.set_policy({"history": {"bytes": 500_000}})
    box.transact("touch last")
    assert states_of(box, made) == ["committed", "expired", "committed"]
    assert box.shell("find . -size +800k", cwd=box.state) == ""
    box.refused("expired", "undo", made[1], code=1)
    box.ysb("undo", made[2])
    assert (box / "medium").stat().st_size == 200_000
    box.ysb("maintain", "verify")


def test_the_ten_newest_stay_and_a_commit_says_so(box):
    box.set_policy({"history": {"bytes": 1}})
    for number in range(11):
        delete(box, f"f{number}", 1000)
    assert "over its cap" in box.run("touch last", "--commit").stderr
    assert box.states() == ["committed"] * 10 + ["expired"] * 2
    for _ in range(10):
        box.ysb("undo")
    assert sorted(box.tree()) == sorted(f"f{number}" for number in range(2, 11))


def test_an_expired_redo_changes_nothing(box):
    transaction = box.transact("seq 10000 > a")
    box.ysb("undo")
    fill(box)
    box.set_policy({"history": {"bytes": 1000}})
    box.ysb("maintain", "cleanup", "--dry-run")
    assert states_of(box, [transaction]) == ["undone"]
    box.ysb("maintain", "cleanup")
    box.refused("expired", "redo", transaction, code=1)


@pytest.mark.parametrize(
    ("days", "policy", "kept"), [(29, {}, 12), (31, {}, 10), (3, {"history": {"days": 2}}, 10)]
)
def test_what_is_too_old_goes(box, days, policy, kept):
    fill(box, 12)
    box.draft("touch old")
    backdate(box, days)
    young = box.draft("touch young")
    box.set_policy(policy)
    box.ysb("maintain", "cleanup")
    assert [state for state in box.states() if state != "expired"] == ["committed"] * kept
    assert young in box.drafts() and len(box.drafts()) == (2 if kept == 12 else 1)
    box.ysb("undo")
    box.ysb("maintain", "verify")
    assert "filler11" not in box.tree()


def test_a_commit_expires_by_age_too(box):
    fill(box)
    backdate(box, 31)
    box.transact("touch last")
    assert box.states().count("committed") == 10


def test_an_undo_copy_that_was_written_to_is_not_deleted(box):
    box.write({"a": "old"})
    box.transact("echo new > a")
    (copy,) = trees.holding(box.state / "transactions", "old")
    copy.write_text("a late save")
    fill(box)
    box.set_policy({"history": {"bytes": 1}})
    box.ysb("maintain", "cleanup", code=None)
    assert trees.holding(box.state, "a late save")
