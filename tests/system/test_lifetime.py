"""Timeouts and signals, and that nothing outlives a run."""

import contextlib
import os
import secrets
import signal

import pytest
from support.box import PATIENCE
from support.processes import mentioning, role_of, wait_until


@pytest.fixture
def nap():
    """A duration that marks this test's sleepers among all processes."""
    duration = f"300.{secrets.randbelow(10**15):015}"
    yield duration
    for pid in mentioning(duration):
        with contextlib.suppress(ProcessLookupError):
            os.kill(pid, signal.SIGKILL)


def stragglers(nap):
    return f"sleep {nap} & setsid sleep {nap} & (trap '' TERM HUP INT; sleep {nap} &) ;"


def test_descendants_die_with_the_command(box, nap):
    with box.paused(stragglers(nap)):
        wait_until(lambda: len(mentioning(f"sleep\0{nap}")) == 3)
    assert mentioning(nap) == []
    wait_until(lambda: not mentioning(box.state))


def test_a_background_writer_is_dead_before_the_changes_are_listed(box):
    box.draft("(n=0; while :; do n=$((n+1)); : > f$n; done) & until test -e f20; do :; done")
    names = {path for path, _, _ in box.changes()}
    box.commit()
    assert set(box.tree()) == names


def test_timeout(box, nap):
    report = box.report(f"{stragglers(nap)} trap '' TERM; sleep {nap}", "--timeout", "0.3", code=124)
    assert report["timedOut"] is True and report["exitCode"] != 0
    assert mentioning(nap) == []


def test_timeout_from_the_policy(box):
    box.set_policy({"limits": {"timeoutMs": 100}})
    assert box.report("sleep 300", code=124)["timedOut"] is True


def test_a_timeout_is_never_a_success(box):
    box.run("trap 'exit 0' TERM; echo 1 > a; sleep 300 & wait", "--timeout", "0.5", "--commit", code=124)
    assert box.tree() == {}


def test_timeout_while_nobody_reads_the_output(box):
    process = box.start("run", "--timeout", "0.2", "--", "yes")
    assert process.wait(PATIENCE) == 124


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGKILL, signal.SIGSEGV])
def test_a_command_that_dies_of_a_signal(box, number):
    report = box.report(f"ulimit -c 0; kill -{number:d} $$", code=128 + number)
    assert report["signal"] in (number, number.name) and report["exitCode"] != 0


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
def test_a_signal_cancels_the_run_and_keeps_the_draft(box, nap, number):
    process = box.start_paused(stragglers(nap) + "echo 1 > a", ":", "--commit")
    process.send_signal(number)
    assert process.wait(PATIENCE) == 128 + number
    assert (mentioning(nap), box.tree()) == ([], {})
    assert box.changes() == {("a", "create", "file")}


def test_a_cancelled_run_is_never_a_success(box):
    process = box.start_paused("trap 'exit 0' TERM; echo 1 > a", ":", "--commit")
    process.terminate()
    assert process.wait(PATIENCE) != 0
    assert box.tree() == {}


def test_everything_dies_with_the_host(box, nap):
    process = box.start_paused(stragglers(nap) + "echo 1 > a")
    process.kill()
    wait_until(lambda: not mentioning(nap) and not mentioning(box.state))
    assert box.tree() == {}


def test_everything_dies_with_the_launcher(box, nap):
    process = box.start_paused(stragglers(nap) + "echo 1 > a", ":", "--commit")
    os.kill(role_of(process, "launcher"), signal.SIGKILL)
    assert process.wait(PATIENCE) == 125
    wait_until(lambda: not mentioning(nap))
    assert box.tree() == {}


def test_the_command_starts_with_no_signal_ignored_or_blocked(box):
    shown = box.ysb("run", "--", "grep", "-E", "^Sig(Ign|Blk)", "/proc/self/status").stdout
    assert [int(mask, 16) & 0x7FFFFFFF for mask in shown.split()[1::2]] == [0, 0]


def test_orphans_are_reaped(box):
    script = "pid=$(sh -c 'true & echo $!'); while test -e /proc/$pid; do sleep 0.01; done; echo reaped"
    assert box.output(script) == "reaped\n"
