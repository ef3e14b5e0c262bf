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


def role_of(host, role):
    """The pid of the host's child that plays this role."""
    children = Path(f"/proc/{host.pid}/task/{host.pid}/children").read_text().split()
    commands = {pid: Path("/proc", pid, "cmdline").read_text().split("\0")[0] for pid in children}
    (pid,) = (pid for pid, command in commands.items() if os.path.basename(command) == role)
    return int(pid)
