"""The programs of tests/probe, and targets of the test's own for them to aim at."""

import contextlib
import ctypes
import hashlib
import os
import shutil
import socket
from subprocess import PIPE

import pytest

from support import systems

DONE = "done"
LANDLOCK_CREATE_RULESET = 444
SYSTEMS = ["namespaces", "fenced", "fenced-old-landlock"]


def on_system(box, name):
    box.system = name
    if name != "namespaces":
        box.under = systems.WITHOUT_NAMESPACES
    if name == "fenced-old-landlock":
        box.copy_installation()
        launcher, manifest = box.component("launcher"), box.component("manifest.json")
        digests = (
            hashlib.sha256(each.read_bytes()).hexdigest() for each in (launcher, program(box, "old-landlock"))
        )
        manifest.write_text(manifest.read_text().replace(*digests))
        shutil.copy(program(box, "old-landlock"), launcher)
    return box


def program(box, name="probe"):
    return box.prefix / "probes" / name


def outside(box, *words, **options):
    return box.finish(box.spawn([program(box), *map(str, words)], **options)).stdout.strip()


def require_possible(result):
    if result != DONE:
        pytest.skip(f"this system refuses it outside a sandbox too: {result}")


def require_landlock(abi):
    if ctypes.CDLL(None).syscall(LANDLOCK_CREATE_RULESET, None, 0, 1) < abi:
        pytest.skip(f"needs Landlock ABI {abi}; docs/architecture.md lists the gap")


def bystander(box):
    """The pid of a process that does nothing until the test ends."""
    process = box.spawn([program(box), "stand_by"], stdin=PIPE)
    assert process.stdout.readline() == b"ready\n"
    return process.pid


@contextlib.contextmanager
def listener(attempt, directory):
    """Yields the operand with which the attempt reaches it."""
    family, address = {
        "tcp": (socket.AF_INET, ("127.0.0.1", 0)),
        "abstract_socket": (socket.AF_UNIX, f"\0{directory}"),
        "path_socket": (socket.AF_UNIX, str(directory / "socket")),
    }[attempt]
    with socket.create_server(address, family=family) as server:
        yield server.getsockname()[1] if attempt == "tcp" else address.lstrip("\0")


def fingerprint(*directories):
    """Differs after any change to their entries, since every change moves a ctime."""
    paths = [path for directory in directories for path in (directory, *directory.rglob("*"))]
    return {path: (os.lstat(path).st_ctime_ns, *os.lstat(path)[:7]) for path in paths}
