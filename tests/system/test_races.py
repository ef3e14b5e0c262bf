"""Commits against an editor that saves the very files being swapped. No save may be lost.

A save counts as a race only if it fell between the commit's first rename in the workspace and its last,
a rollback's included.
"""

import collections
import json
import os
import random

import pytest
from support import trees
from support.editor import Editor

FILES = 300
# At full speed a commit outruns the editor. This makes it yield around each lease and each swap, which
# widens the gaps in which an edit could be lost, even on one busy core.
YIELDING = ["strace", "-f", "--seccomp-bpf", "-o", "/dev/null", "-e", "trace=renameat2,fcntl"]


def contents(box):
    return {int(name): box.read(name) for name in os.listdir(box.workspace) if name.isdigit()}


def check(box, answer, saves):
    """Gives the commit's outcome."""
    outcome = answer["error"]["code"] if "error" in answer else "committed"
    assert outcome in ("committed", "conflict", "recovery-required"), answer
    expected = {
        n: f"edit {n}" if n in saves else "new" if outcome == "committed" else "old" for n in range(FILES)
    }
    if outcome == "recovery-required":
        assert box.states() == [outcome]
        box.ysb("maintain", "recover", "--keep-current")
    wrong = {n: (saves.get(n), text) for n, text in contents(box).items() if text != expected[n]}
    if outcome == "recovery-required":
        named = answer["error"]["paths"]
        kept = {n for n in wrong if f"{n:03}" in named and trees.holding(box.state, f"edit {n}")}
        wrong = {n: how for n, how in wrong.items() if n not in kept}
        outcome += ", an edit kept in the state root" if kept else ""
    assert not wrong, answer
    assert len(os.listdir(box.workspace)) == FILES
    return outcome


def race_until(box, wanted, seed, show):
    chance, races, outcomes = random.Random(seed), collections.Counter(), collections.Counter()
    at_full_speed = 0
    while races.total() < wanted:
        if outcomes.total() >= 20 + races.total():
            pytest.skip(f"this machine does not overlap two processes: {races.total()} races, no edit lost")
        trees.remove(box.state)
        box.write({f"{number:03}": "old" for number in range(FILES)})
        box.run("for name in *; do printf new > $name; done")
        editor, under = Editor(box.workspace, FILES, chance), YIELDING if outcomes.total() % 5 else []
        # The editor goes first when they share a core. Priorities count only within a session.
        process = box.start("commit", "--json", under=["nice", *under], start_new_session=False)
        editor.race(process)
        outcomes[check(box, json.loads(box.finish(process, None).stdout), editor.saves)] += 1
        races.update(editor.races())
        at_full_speed += 0 if under else len(list(editor.races()))
    with show():
        print(f"\n{races.total()} races ({at_full_speed} at full speed), no edit lost: {dict(outcomes)}")
        for way, moment in sorted({race[:2] for race in races}):
            tight, loose = races[way, moment, True], races[way, moment, False]
            print(f"{tight + loose:8} saved {way}, {moment}; {tight} of them next to it")


def test_races(either_box, capsys):
    race_until(either_box, 1000, 0, capsys.disabled)


@pytest.mark.soak
@pytest.mark.parametrize("seed", range(10))
def test_100_000_races(box, capsys, seed):
    race_until(box, 10_000, seed, capsys.disabled)
