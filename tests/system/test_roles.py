"""Each role, spawned as a host would: its confinement, and what it does with bad frames."""

import socket
import struct
from subprocess import PIPE

import msgpack
import pytest
from support import trees
from support.box import PATIENCE, ROLES
from support.processes import status_of

# A request that each role accepts, and a text field of it.
REQUESTS = {
    "drafter": ("discard_draft", "draft"),
    "launcher": ("view_plan", "draft"),
    "fsreader": ("show_diff", "draft"),
    "fswriter": ("commit_draft", "draft"),
    "journald": ("find_transactions", "id"),
}
WITH_JOURNAL = 'exec "$@" 3<&2 4>&2 2>/dev/null 5</dev/null 6>/dev/null 7>/dev/null'


def framed(payload):
    return struct.pack(">I", len(payload)) + payload


def frame(*items):
    return framed(msgpack.packb(items))


def receive(process):
    return msgpack.unpackb(process.stdout.read(int.from_bytes(process.stdout.read(4), "big")))


def malformed(name, field):
    valid = msgpack.packb([name, {}])
    return {
        "empty": framed(b""),
        "not msgpack": framed(b"\xc1"),
        "not a pair": frame(name),
        "fields not a map": frame(name, []),
        "unknown message": frame("frobnicate", {}),
        "a reply as a request": frame("outcome", {}),
        "unknown field": frame(name, {"frobnicate": 1}),
        "repeated field": framed(valid[:-1] + b"\x82" + (msgpack.packb(field) + b"\xa0") * 2),
        "wrong type": frame(name, {field: 1}),
        "text over its bound": frame(name, {field: "x" * 5000}),
        "NUL in a text": frame(name, {field: "a\0b"}),
        "trailing bytes": framed(valid + b"\0"),
        "deep nesting": framed(b"\x91" * 100_000),
        "huge claimed array": framed(b"\xdd\xff\xff\xff\xff"),
    }


@pytest.fixture
def start_role(box):
    """With a draft that a stray request could commit or discard, and a journald that says nothing."""
    box.draft("echo 1 > a")
    ours, theirs = socket.socketpair()

    def start(role):
        command = [box.component(role), box.state, box.workspace, box.home]
        if role == "journald":
            return box.spawn(command, stdin=PIPE)
        return box.spawn(["sh", "-c", WITH_JOURNAL, "sh", *command], stdin=PIPE, stderr=theirs)

    with ours, theirs:
        yield start


def last_words(process, data, close=False):
    """The role must end the channel by itself, unless the fault is that we close it."""
    process.stdin.write(data)
    process.stdin.close() if close else process.stdin.flush()
    status = process.wait(PATIENCE)
    name, fields = receive(process)
    assert (name, status, process.stdout.read()) == ("failure_frame", 1, b"")
    assert fields["message"] and fields["remedy"]
    return fields["code"]


@pytest.mark.parametrize("role", ROLES)
def test_bad_frames_end_the_channel_and_change_nothing(box, start_role, role):
    name, field = REQUESTS[role]
    before, valid = trees.snapshot(box.state / "drafts"), frame(name, {})
    for fault, data in malformed(name, field).items():
        assert last_words(start_role(role), data + valid) == "malformed-frame", fault
    for size in (16 << 20) + 1, 0xFFFFFFFF:
        assert last_words(start_role(role), struct.pack(">I", size)) == "oversized-frame"
    for data in valid[:2], valid[:4], valid[:-1], struct.pack(">I", 16 << 20):
        assert last_words(start_role(role), data, close=True) == "truncated-frame"
    assert (box.tree(), box.states(), trees.snapshot(box.state / "drafts")) == ({}, [], before)


@pytest.mark.parametrize("role", ROLES)
def test_a_role_refuses_the_requests_of_the_others(start_role, role):
    for other in REQUESTS.keys() - {role}:
        assert last_words(start_role(role), frame(REQUESTS[other][0], {})) == "malformed-frame", other


@pytest.mark.parametrize("role", ROLES)
def test_a_role_ends_quietly_with_its_host(box, start_role, role):
    assert box.finish(start_role(role)).stdout == ""


@pytest.mark.parametrize("role", ROLES)
def test_a_role_is_confined_before_its_first_request(start_role, role):
    process = start_role(role)
    # More than a pipe holds, so the write returns only once the role is reading its first frame.
    process.stdin.write(struct.pack(">I", 1 << 20) + bytes(1 << 19))
    process.stdin.flush()
    status = status_of(process.pid)
    assert (status["NoNewPrivs"], status["Seccomp"]) == ("1", "2")
