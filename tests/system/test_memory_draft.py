"""A small limit on a draft's size is hard: the run writes to memory, and its changes are saved afterwards."""

import signal

import pytest
from support.box import PATIENCE, PYTHON

MIB = 1 << 20
LIMITS = {"draftBytes": 4 * MIB, "draftEntries": 100}
LINGER = "sleep 300"


@pytest.fixture(autouse=True)
def small(box, other_file_system):
    """The second fixture skips where a tmpfs has no extended attributes."""
    box.set_policy({"limits": LIMITS})


def test_the_result_says_which(box):
    assert "draftBytes" in box.report(":")["isolation"]["hardLimits"]
    box.set_policy({"preset": "strict"})
    assert "draftBytes" in box.report(":")["isolation"]["hardLimits"]
    box.set_policy({})
    assert "draftBytes" in box.report(":")["isolation"]["bestEffortLimits"]


def test_every_kind_of_change_is_saved(box):
    box.write(dict.fromkeys(["a", "b", "c", "gone/a", "again/old", "moved/d/a", "kind"], "old"))
    box.round_trip("""
        echo new >> a; rm b; chmod 600 c; rm -r gone again kind; mkdir again kind empty; echo 1 > again/new
        mv moved there; ln -s a link; ln a twin; truncate -s 2M holes
        mkdir shut; echo 1 > shut/a; chmod 0 shut/a shut
    """)


def test_times_and_special_files(box):
    box.write({".gitignore": "built", ".env": "made-up-secret"})
    result = box.run("test ! -e .env; mkfifo pipe; touch -d @1000000 built", "--commit")
    assert "skipped a socket, FIFO or device: pipe" in result.stderr
    assert (box / "built").stat().st_mtime == 1000000


@pytest.mark.parametrize("flags", ["O_CREAT", "O_TMPFILE"])
def test_the_view_has_no_more_room_than_the_limit(box, flags):
    program = f"""
import os, time
file = os.open({"'a'" if flags == "O_CREAT" else "'.'"}, os.O_WRONLY | os.{flags})
os.write(file, bytes({32 * MIB}))
time.sleep(300)
"""
    box.write({"fill.py": program})
    result = box.run(f"df --output=size -k .; {PYTHON} -IS fill.py", code=125)
    assert 4 * MIB < int(result.stdout.split()[-1]) * 1024 < 5 * MIB
    assert "limits.draftBytes" in result.stderr and box.drafts() == []


@pytest.mark.parametrize(
    ("limit", "script"),
    [
        ("draftBytes", "head -c 32M /dev/zero > a || :"),
        (
            "draftBytes",
            "mkdir d; head -c 3M /dev/zero > d/a; for n in $(seq 50); do ln d/a d/$n; done; chmod 0 d",
        ),
        ("draftEntries", "seq 150 | xargs touch"),
        ("draftEntries", f"seq 150 | xargs touch; {LINGER}"),
    ],
)
def test_past_a_limit_nothing_is_kept(box, limit, script):
    (denial,) = box.report(script, "--commit", code=125)["denials"]
    assert f"limits.{limit}" in denial["message"]
    assert (box.tree(), box.drafts()) == ({}, [])


def test_a_timeout_keeps_the_changes(box):
    report = box.report(f"echo 1 > a; setsid {LINGER} & {LINGER}", "--timeout", "2", code=124)
    assert (report["timedOut"], box.changes()) == (True, {("a", "create", "file")})


def test_a_command_that_ignores_a_cancel_keeps_its_changes(box):
    process = box.start_paused("trap '' TERM; echo 1 > a")
    process.send_signal(signal.SIGTERM)
    assert process.wait(PATIENCE) == 143
    assert box.changes() == {("a", "create", "file")}


def test_a_new_secret_ends_the_run_and_keeps_the_changes(box):
    process = box.start_paused("echo 1 > a")
    box.write({".env": "made-up-secret"})
    assert process.wait(PATIENCE) == 125
    assert box.changes() == {("a", "create", "file")}


def test_a_linked_worktrees_repository_is_saved_too(box):
    git = "git -c user.name=a -c user.email=a@example.invalid"
    box.shell(f"git init -q; {git} commit -q --allow-empty -m first; git worktree add -q ../linked")
    box.workspace = box.root / "linked"
    report = box.report(f"echo 1 > a; git add a; {git} commit -qm second", "--commit")
    assert "draftBytes" in report["isolation"]["hardLimits"]
    assert box.shell("git log --format=%s; git status --short") == "second\nfirst\n"


def test_a_named_draft_gathers_such_runs(box):
    box.write({"old": "1"})
    box.run("echo 1 > a; rm old", "--draft", "work")
    assert box.output("echo 2 >> a; ls; cat a", "--draft", "work") == "a\n1\n2\n"
    box.commit("work")
    assert (list(box.tree()), box.read("a")) == (["a"], "1\n2\n")
