"""Past a limit the answer names it, and nothing is committed."""

import pytest


@pytest.mark.parametrize(
    ("limit", "value", "script"),
    [
        ("draftEntries", 10, "seq 50 | xargs touch"),
        ("draftBytes", 100_000, "for n in 1 2 3 4; do yes | head -c 60000 > f$n; done"),
        ("fileBytes", 100_000, "yes | head -c 200000 > f"),
    ],
)
def test_draft_limit(box, limit, value, script):
    box.set_policy({"limits": {limit: value}})
    assert limit in box.run(script, "--commit", code=125).stderr
    assert box.tree() == {}
    started, *others = box.json("maintain", "audit")
    assert any(limit in entry["refusal"] and entry["runId"] == started["runId"] for entry in others)


def test_process_limit(box):
    box.set_policy({"limits": {"processes": 20}})
    program = """
import os, signal
for count in range(60):
    try:
        os.fork() or signal.pause()
    except BlockingIOError:
        break
print(count)
"""
    assert 10 <= int(box.python(program)) <= 20


def test_a_command_that_fails_at_the_process_limit_hears_of_it(box):
    box.set_policy({"limits": {"processes": 10}})
    (denial,) = box.report("for n in $(seq 20); do sleep 300 & done", code=2)["denials"]
    assert "limits.processes, which is 10" in denial["message"] and denial["policy"]
    assert box.report("sleep 300 & exit 2", code=2)["denials"] == []
