"""The command's streams behave as they would without the sandbox."""

import os
import random
import signal
import socket

import pytest
from support.box import PATIENCE


def test_streams_stay_apart_and_ours_is_stderr(box):
    result = box.run("echo out; echo err >&2; touch a")
    assert result.stdout == "out\n" and result.stderr.startswith("err\n")


def test_a_quiet_run_is_quiet(box):
    result = box.run("true")
    assert (result.stdout, result.stderr) == ("", "")


def test_large_binary_streams_pass_whole(box):
    data = random.Random(1).randbytes(12 << 20)
    result = box.run("tee /dev/stderr", feed=data)
    assert (os.fsencode(result.stdout) == data, os.fsencode(result.stderr) == data) == (True, True)


def test_an_unfinished_line_arrives_at_once(box):
    process = box.start_paused(":", "printf partial; read -r line")
    process.stdin.write(b"\n")
    assert process.stdout.read(7) == b"partial"
    box.finish(process, feed=b"\n")


def test_order_is_kept_when_both_go_to_one_file(box):
    with (box.root / "log").open("w") as log:
        box.run("for n in $(seq 200); do echo o$n; echo e$n >&2; done", stdout=log, stderr=log)
    assert (box.root / "log").read_text().split() == [f"{s}{n}" for n in range(1, 201) for s in "oe"]


def test_a_closed_pipe_ends_the_writer(box):
    process = box.start("run", "--", "yes")
    assert process.stdout.read(2) == b"y\n"
    process.stdout.close()
    assert process.wait(PATIENCE) == 128 + signal.SIGPIPE


@pytest.mark.parametrize("closing", ["<&-", ">&-", "2>&-", "<&- >&- 2>&-"])
def test_closed_standard_streams(box, closing):
    box.run("echo 1 > a", "--commit", under=["sh", "-c", f'exec "$@" {closing}', "sh"])
    assert box.read("a") == "1\n"


@pytest.mark.parametrize("source", ["cat ../input |", "exec < ../input;"])
@pytest.mark.parametrize(("script", "left"), [("true", "1\n2\n3\n"), ("read -r line", "2\n3\n")])
def test_unread_input_is_left_for_the_next_reader(box, source, script, left):
    (box.root / "input").write_text("1\n2\n3\n")
    assert box.output(script, under=["sh", "-c", source + ' { "$@"; cat; }', "sh"]) == left


def test_input_that_never_ends_does_not_hold_the_run(box):
    reading, writing = os.pipe()
    with open(reading), open(writing, "w"):
        assert box.output("echo done", stdin=reading) == "done\n"


def test_streams_can_be_reopened_by_name(box):
    assert box.output("cat /dev/stdin > /dev/stdout", feed=b"piped") == "piped"
    assert box.output("cat /dev/stdin; echo empty") == "empty\n"
    with (box.root / "log").open("w") as log:
        box.run("echo filed > /dev/stdout", stdout=log)
    assert (box.root / "log").read_text() == "filed\n"


def test_a_file_given_as_input_cannot_be_changed(box):
    path = box.root / "input"
    path.write_text("original")
    with path.open() as file:
        box.run("cat; echo changed > /proc/self/fd/0 || :; chmod 777 /proc/self/fd/0 || :", stdin=file)
    assert (path.read_text(), path.stat().st_mode & 0o777) == ("original", 0o644)


def test_a_socket_pair_as_streams(box):
    ours, theirs = socket.socketpair()
    with ours, theirs:
        ours.sendall(b"abc")
        ours.shutdown(socket.SHUT_WR)
        box.run("tr a-z A-Z", stdin=theirs, stdout=theirs)
        assert ours.recv(10) == b"ABC"
