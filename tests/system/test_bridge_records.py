"""The bridge's records: after kills, torn writes and damage, and as they age."""

import contextlib
import itertools
import os
import signal
import time
import uuid

import pytest
from support import bridge, records
from support.bridge import Client, look_up, output_of, report_of, set_limits
from support.processes import children_of, io_count, is_asleep, role_of, wait_until


@pytest.fixture(autouse=True)
def one_file(box):
    set_limits(box)
    box.write({"f": "content"})


def logged_run(box, reads=1):
    """The path of its log, once that is complete."""
    source = f"import ycode_sandbox_bridge as b; w = b.connect(); [w.read_file('f') for _ in range({reads})]"
    output_of(box, bridge.program(source))
    path = box.state / "journal/bridge" / report_of(box)["runId"]
    wait_until(lambda: b"\xa4done\x80" in path.read_bytes()[-43:])
    box.shell(f"flock {path} true")
    return path


def states(box, run):
    return [each["state"] for each in look_up(box, run)]


def damaged(box):
    return [each["name"] for each in box.json("maintain", "verify", code=None)["findings"]]


# The calls that each role makes for one read, in order.
STEPS = {
    "fsreader": ["poll", "read", "write", "openat2", "pread64", "write:2", "read:2", "write:3"],
    "journald": ["read", "pwrite64", "fdatasync", "write"],
}


@contextlib.contextmanager
def killed_at(box, pid, step):
    call, _, count = step.partition(":")
    log = box.root / "strace.log"
    log.write_text("")
    wait_until(lambda: is_asleep(pid))  # or the last read's calls would count
    tracer = box.spawn(
        ["strace", "-o", log, "-p", str(pid), "-e", f"inject={call}:signal=KILL:when={count or 1}"]
    )
    if b"attached" not in tracer.stderr.readline():
        pytest.skip("needs the right to attach strace to a process")
    wait_until(log.read_text)
    yield
    box.finish(tracer, None)
    assert "killed by SIGKILL" in log.read_text()


def test_a_role_is_killed_at_each_step_of_a_read(box):
    found = {}
    for role, step in [(name, each) for name, steps in STEPS.items() for each in steps]:
        client = Client(box)
        assert client.read("f") == b"content"
        with killed_at(box, role_of(client.process, role), step):
            client.send("read", b"f".hex(), 0, None)
            answer = client.process.stdout.readline()
            report = client.finish(125)
        assert b"value" not in answer and "bridge-lost" in [each["code"] for each in report["denials"]]
        box.shell(f"flock {box.state}/journal/bridge/{report['runId']} true")
        first, *second = states(box, report["runId"])
        assert first == "succeeded" and second in ([], ["unknown"], ["succeeded"])
        found[role, step] = second
    assert damaged(box) == []
    assert found["fsreader", "pread64"] == ["unknown"]
    assert found["fsreader", "write:3"] == found["journald", "write"] == ["succeeded"]


@pytest.mark.parametrize("victim", ["host", "launcher", "init"])
def test_a_reply_that_is_lost_on_its_way_is_still_a_success(box, victim):
    client = Client(box)
    client.read("f")
    (log,) = (box.state / "journal/bridge").iterdir()
    journald, launcher = role_of(client.process, "journald"), role_of(client.process, "launcher")
    init = children_of(launcher)[0]
    reader = role_of(client.process, "fsreader")
    wait_until(lambda: is_asleep(reader))
    os.kill(journald, signal.SIGSTOP)
    try:
        before = io_count(reader, "syscw")
        client.send("read", b"f".hex(), 0, None)
        wait_until(lambda: io_count(reader, "syscw") >= before + 2)  # `running`, and the final record
        os.kill({"host": client.process.pid, "launcher": launcher, "init": init}[victim], signal.SIGKILL)
    finally:
        os.kill(journald, signal.SIGCONT)
    box.finish(client.process, None)
    box.shell(f"flock {log} true")
    assert states(box, log.name) == ["succeeded"] * 2


def test_no_reply_comes_before_its_flush_and_none_after_a_failed_one(box):
    failing = [
        "strace",
        "-fqqq",
        "-o",
        "/dev/null",
        "-e",
        "trace=fdatasync",
        "-e",
        "inject=fdatasync:error=EIO",
    ]
    assert box.finish(bridge.start(box, ["ysb-bridge", "read", "f"], under=failing), 125).stdout == ""
    assert "cannot record" in report_of(box)["denials"][0]["message"]


def test_requests_in_flight_together_share_a_flush(box):
    log = box.root / "strace.log"
    source = (
        "raw = Raw(); raw.send(b''.join(request() for _ in range(80))); [raw.receive() for _ in range(80)]"
    )
    # Where a flush takes no time, nothing is in flight during one.
    slow = ["-e", "trace=fdatasync", "-e", "inject=fdatasync:delay_enter=10ms"]
    under = ["strace", "-f", "--seccomp-bpf", "-o", log, *slow]
    box.finish(bridge.start(box, bridge.raw_program(source), under=under))
    assert 10 <= log.read_text().count("fdatasync(") < 60


def test_a_live_operation_shows_its_state_and_an_abandoned_one_is_unknown(box):
    box.write({"f": "x" * 100})
    set_limits(box, bridgeChunkBytes=10, bridgeSnapshots=1)
    source = (
        "raw = Raw(); raw.ask('readFile', path=b'f'); raw.send(request('readFile', {'path': b'f'})); input()"
    )
    process = bridge.start(box, bridge.raw_program(source))
    (log,) = wait_until(lambda: list(box.state.glob("journal/bridge/*-*")))
    wait_until(lambda: states(box, log.name) == ["succeeded", "running"])
    os.kill(role_of(process, "journald"), signal.SIGKILL)
    box.finish(process, 125)
    request = look_up(box, log.name)[1]["requestId"]
    assert (states(box, log.name), look_up(box, log.name, request)["state"]) == (
        ["succeeded", "unknown"],
        "unknown",
    )


def test_both_ids_are_needed_and_checked(box):
    one, other = logged_run(box).name, logged_run(box).name
    request = look_up(box, one)[0]["requestId"]
    assert look_up(box, one.upper(), request.upper())["state"] == "succeeded"
    for ids in (other, request), (one, str(uuid.uuid4())), (str(uuid.uuid4()), request):
        assert [look_up(box, *ids)[name] for name in ("state", "recorded")] == ["unknown", False]
    for ids in ("../audit", request), (one, "1"), (one, ""), ():
        assert box.json("maintain", "broker-operation", *ids, code=2)["error"]["code"] == "usage"


def test_a_look_up_opens_only_its_own_run(box):
    first, _, log = logged_run(box), logged_run(box), box.root / "strace.log"
    box.ysb("maintain", "broker-operation", first.name, str(uuid.uuid4()), under=["strace", "-fyo", log])
    assert {line.partition("/journal/bridge/")[2][:36] for line in log.read_text().splitlines()} == {
        "",
        first.name,
    }
    assert "getdents" not in "".join(line for line in log.read_text().splitlines() if "/journal" in line)


def test_a_torn_end_is_dropped_and_other_damage_is_reported(box):
    path = logged_run(box, 12)
    whole = path.read_bytes()
    spans = list(records.spans(whole))
    unfinished = whole[: spans[-1][0]] + bytes(4096)
    last = spans[-2][0]
    sector = (last - 1000) // 512 * 512
    torn = {
        "cut": unfinished[: last + 20],
        "the last write is missing": unfinished[:last] + bytes(4096),
        "a sector before others is missing": unfinished[:sector] + bytes(512) + unfinished[sector + 512 :],
        "nothing was written": bytes(4096),
        "empty": b"",
    }
    for name, data in torn.items():
        path.write_bytes(data)
        found = states(box, path.name)
        assert (
            damaged(box) == [] and found.count("succeeded") < 12 and set(found) <= {"succeeded", "unknown"}
        ), name
    for data, offset in itertools.product(
        [whole, unfinished], [spans[0][0] + 20, spans[4][0] + 1, spans[4][0] + 60, last + 90]
    ):
        path.write_bytes(data)
        records.flip(path, offset)
        assert damaged(box) == [path.name]
        assert box.json("maintain", "broker-operation", path.name, code=1)["error"]["code"] == "damaged"
    path.write_bytes(whole[:sector] + bytes(512) + whole[sector + 512 :])
    assert damaged(box) == [path.name]


def test_old_logs_go_by_cleanup_and_by_themselves(box):
    def aged():
        path = logged_run(box)
        os.utime(path, (time.time() - 31 * 86400,) * 2)
        return path

    old, young = aged(), logged_run(box)
    box.ysb("maintain", "cleanup", "--dry-run")
    assert old.exists()
    box.ysb("maintain", "cleanup")
    assert (old.exists(), young.exists()) == (False, True)
    old = aged()
    (old.parent / "swept").unlink()
    logged_run(box)
    assert (old.exists(), young.exists()) == (False, True)


def test_the_oldest_logs_go_when_they_pass_their_share_but_no_live_one(box):
    live = Client(box)
    live.read("f")
    (kept,) = box.state.glob("journal/bridge/*-*")
    box.set_policy({"history": {"bytes": 4 * 15_000}, "limits": bridge.UNHURRIED})
    logs = [logged_run(box, 12) for _ in range(4)]
    assert [path.exists() for path in (kept, *logs)] == [True, False, False, True, True]


def test_the_command_starts_only_when_the_workspace_has_been_walked(box):
    log = box.root / "strace.log"
    slow = [
        "-e",
        "trace=execve,execveat,inotify_init1,inotify_add_watch",
        "-e",
        "inject=inotify_init1:delay_enter=300ms",
    ]
    box.finish(bridge.start(box, ["ysb-bridge", "read", "f"], under=["strace", "-fo", log, *slow]), 0)
    lines = log.read_text().splitlines()
    (reader,) = (line.split()[0] for line in lines if '["fsreader",' in line)
    started = next(at for at, line in enumerate(lines) if at and " execve(" in line)  # roles use execveat
    assert any(line.split()[0] == reader and "inotify_add_watch" in line for line in lines[:started])
