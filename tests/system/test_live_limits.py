"""Limits that end a command while it runs, what the result says of them, and the strict preset."""

import json

import pytest
from support.box import PYTHON

MIB = 1 << 20
STRICT = {"preset": "strict"}
# Far longer than a test waits, so only a limit ends it.
LINGER = "sleep 300"


def holding(mebibytes, then="time.sleep(300)"):
    return f"{PYTHON} -IS -c 'import os, time; held = b\"x\" * {mebibytes * MIB}; {then}'"


def has_cgroup(box):
    return "ycode-sandbox-" in box.output("cat /proc/self/cgroup")


def check_ended_by(box, limit, value, script):
    report = box.report(script, "--commit", code=125)
    (denial,) = report["denials"]
    assert denial["code"] == "limit" and f"limits.{limit}, which is {value}" in denial["message"]
    assert json.loads(denial["policy"])["limits"][limit] > value
    # A delegated cgroup makes that one hard, which test_cgroup.py checks.
    assert limit in report["isolation"]["bestEffortLimits"] or limit == "memoryBytes"
    assert box.tree() == {}


@pytest.mark.parametrize(
    "script",
    [
        holding(64),
        f"for n in 1 2 3 4; do {holding(12)} & done; wait",
        f"head -c 64M /dev/zero > /tmp/a; {LINGER}",
        f"head -c 64M /dev/zero > ~/a; {LINGER}",
        holding(1, 'file = os.memfd_create("a"); [os.write(file, held) for _ in range(64)]; time.sleep(300)'),
    ],
    ids=["one process", "several together", "tmp", "home", "memfd"],
)
def test_memory(box, script):
    box.set_policy({"limits": {"memoryBytes": 40 * MIB}})
    check_ended_by(box, "memoryBytes", 40 * MIB, f"echo 1 > a; {script}")


def test_a_memfd_that_is_mapped_and_inherited_counts_once(box):
    box.set_policy({"limits": {"memoryBytes": 64 * MIB}})
    share = 'import mmap; file = os.memfd_create("a"); [os.write(file, held) for _ in range(36)]'
    then = 'view = mmap.mmap(file, 0); view.find(b"y"); os.fork(); time.sleep(0.4)'
    assert box.report(holding(1, f"{share}; {then}"))["denials"] == []


def test_memory_that_forks_share_counts_once(box):
    box.set_policy({"limits": {"memoryBytes": 64 * MIB}})
    assert box.report(holding(24, "os.fork(); os.fork(); time.sleep(0.4)"))["denials"] == []


@pytest.mark.parametrize(
    ("limit", "value", "script"),
    [
        ("draftEntries", 10, "seq 50 | xargs touch"),
        ("draftBytes", 100_000, "for n in 1 2 3 4; do yes | head -c 60000 > f$n; done"),
        ("fileBytes", 100_000, "yes | head -c 200000 > f"),
    ],
)
def test_draft(box, limit, value, script):
    box.set_policy({"limits": {limit: value}})
    check_ended_by(box, limit, value, f"{script}; {LINGER}")
    assert box.drafts() == []


def test_the_denials_policy_line_allows_the_run(box):
    script = "seq 15 | xargs touch"
    box.set_policy({"limits": {"draftEntries": 10}})
    box.set_policy(json.loads(box.report(f"{script}; {LINGER}", code=125)["denials"][0]["policy"]))
    assert len(box.report(script)["changes"]) == 15


def test_the_process_limit_is_hard_for_a_user(box):
    assert "processes" in box.report(":")["isolation"]["hardLimits"]
    box.run("prlimit --pid $$ --nproc=100:", code=0)
    box.set_policy({"limits": {"processes": 20}})
    box.run("prlimit --pid $$ --nproc=100", code=1)


@pytest.mark.root
def test_the_process_limit_is_polled_for_root(box):
    if has_cgroup(box):
        pytest.skip("a delegated cgroup makes it hard")
    box.set_policy({"limits": {"processes": 10}})
    check_ended_by(box, "processes", 10, f"for n in $(seq 20); do {LINGER} & done; wait")


def test_strict_hides_version_control_and_dependencies(box):
    box.write(dict.fromkeys([".git/HEAD", ".hg/a", ".svn/a", "d/node_modules/a", ".venv/a", "d/a"], "1"))
    assert len(box.output("find . -type f").split()) == 6
    box.set_policy(STRICT)
    assert box.output("find . -type f") == "./d/a\n"


def test_strict_has_lower_limits(box):
    box.set_policy(STRICT)
    assert "timeoutMs" in box.report(":")["isolation"]["hardLimits"]
    # One more than the limit, for init, and another so that a cgroup refuses first.
    assert int(box.output("prlimit --nproc --noheadings --output HARD")) == 33 + has_cgroup(box)
    check_ended_by(box, "fileBytes", 8 * MIB, f"truncate -s 9M a; {LINGER}")


def test_a_setting_overrides_strict_wherever_it_stands(box):
    box.set_policy({"limits": {"fileBytes": 16 * MIB}, **STRICT})
    assert box.draft("truncate -s 9M a")
