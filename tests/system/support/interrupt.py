"""Kills or stops a role at an exact system call, through strace, so that no test races a clock."""

import contextlib
import os
import re
import signal

from support.processes import wait_until

SWAP = "renameat2"
FILES = [f"file{number:02}" for number in range(12)]
HALF_WAY = len(FILES) // 2


def tracer(box, call, count, action):
    log = box.root / "strace.log"
    log.write_text("")
    return ["strace", "-f", "-o", log, "-e", f"trace={call}", "-e", f"inject={call}:{action}:when={count}"]


def killed_at(box, call, count, *arguments):
    """Runs ysb, and kills the role that makes this call for the count-th time. False if none did."""
    box.ysb(*arguments, under=[*box.under, *tracer(box, call, count, "signal=KILL")], code=None)
    return "killed by SIGKILL" in (box.root / "strace.log").read_text()


@contextlib.contextmanager
def stopped_at(box, call, count, *arguments):
    """Starts ysb, and holds the role just after its count-th call until the block ends."""
    process = box.start(*arguments, under=tracer(box, call, count, "signal=STOP"))

    def stopped():
        assert process.poll() is None, box.finish(process, None)
        return re.search(
            r"^(\d+) +--- stopped by SIGSTOP", (box.root / "strace.log").read_text(), re.MULTILINE
        )

    pid = int(wait_until(stopped)[1])
    try:
        yield process
    finally:
        os.kill(pid, signal.SIGCONT)


def draft_of_updates(box):
    """A draft that turns each of FILES from `old NAME` into `new NAME`."""
    box.write({name: f"old {name}" for name in FILES})
    return box.draft("for name in file*; do printf 'new %s' $name > $name; done")


def swapped(box):
    return [name for name in FILES if box.read(name) == f"new {name}"]


def kill_half_way(box, *arguments):
    assert killed_at(box, SWAP, HALF_WAY, *arguments)
    assert 0 < len(swapped(box)) < len(FILES)
