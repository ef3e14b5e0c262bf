"""Finds the processes that a test started, and waits for what cannot be waited on."""

import contextlib
import os
import time
from pathlib import Path

from support.box import PATIENCE


def wait_until(condition):
    deadline = time.monotonic() + PATIENCE
    while not (result := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.005)
    return result


def mentioning(word):
    """The live processes with this word in their command line."""
    found = []
    for pid in filter(str.isdigit, os.listdir("/proc")):
        with contextlib.suppress(OSError):
            if os.fsencode(word) in Path("/proc", pid, "cmdline").read_bytes():
                found.append(int(pid))
    return found


def status_of(pid):
    lines = Path(f"/proc/{pid}/status").read_text().splitlines()
    return {name: value.strip() for name, _, value in (line.partition(":") for line in lines)}


def is_asleep(pid):
    return status_of(pid)["State"].startswith("S")


def is_gone(pid):
    """A child that nobody has to reap stays listed for a moment after its parent's wait has ended."""
    try:
        return status_of(pid)["State"].startswith("X")
    except (FileNotFoundError, ProcessLookupError):
        return True


def io_count(pid, name):
    return int(dict(map(str.split, Path(f"/proc/{pid}/io").read_text().splitlines()))[f"{name}:"])


def children_of(pid):
    return [int(each) for each in Path(f"/proc/{pid}/task/{pid}/children").read_text().split()]


def playing(host, role):
    """The pids of the host's children that play this role. Other children may end meanwhile."""
    found = []
    for pid in children_of(host.pid):
        with contextlib.suppress(FileNotFoundError, ProcessLookupError):
            if os.path.basename(Path(f"/proc/{pid}/cmdline").read_text().split("\0")[0]) == role:
                found.append(pid)
    return found


def role_of(host, role):
    # A program has no command line for a moment after its parent has seen it start.
    (pid,) = wait_until(lambda: playing(host, role))
    return pid
