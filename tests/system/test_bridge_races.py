"""Reads while the workspace is changed under them: never a byte from outside, never two versions mixed."""

import ctypes
import json
import os
import threading

import pytest
from support import bridge
from support.bridge import Client, Failure, program, set_limits

AT_FDCWD, RENAME_EXCHANGE = -100, 2
rounds = pytest.mark.parametrize("count", [500, pytest.param(10_000, marks=pytest.mark.soak)])

# It goes on until it has seen the race go both ways. A run of one byte value is counted under that.
READER = """
import collections, json, sys, ycode_sandbox_bridge
workspace, seen = ycode_sandbox_bridge.connect(), collections.Counter()
print(flush=True)
input()
while sum(seen.values()) < {count} or len(seen) < 2:
    try:
        content = workspace.read_file({path!r})
        seen["".join(sorted(set(content.decode()))) + f" x {{len(content)}}"] += 1
    except ycode_sandbox_bridge.BridgeError as error:
        seen[error.code] += 1
print(json.dumps(seen), flush=True)
input()
"""


def exchange(one, other):
    assert ctypes.CDLL(None).renameat2(AT_FDCWD, bytes(one), AT_FDCWD, bytes(other), RENAME_EXCHANGE) == 0


def outcomes(box, path, count, disturb):
    """`disturb` is called at least as often as the path is read, and leaves things as they were."""
    process, over = bridge.start(box, program(READER.format(path=path, count=count))), threading.Event()
    process.stdout.readline()

    def keep_disturbing():
        done = 0
        while not over.is_set() or done < count:
            disturb()
            done += 1

    thread = threading.Thread(target=keep_disturbing)
    thread.start()
    try:
        process.stdin.write(b"\n")
        process.stdin.flush()
        line = process.stdout.readline()
    finally:
        over.set()
        thread.join()
    box.finish(process, 0, b"\n")
    return set(json.loads(line))


def swapping(one, other):
    def disturb():
        for _ in range(2):
            exchange(one, other)
            os.sched_yield()

    return disturb


@rounds
def test_the_root_is_replaced(box, count):
    set_limits(box, bridgeChunkBytes=60)
    box.write({"f": "i" * 100})
    box.shell("mkdir ../other; printf %100s | tr ' ' o > ../other/f")
    seen = outcomes(box, "f", count, swapping(box.workspace, box.root / "other"))
    assert seen <= {"i x 100", "workspace-replaced", "EBUSY"}


@rounds
@pytest.mark.parametrize("target", ["../outside", ".ssh"])
def test_a_parent_is_swapped_for_a_link(box, count, target):
    set_limits(box)
    box.write({"d/f": "i"})
    box.shell(f"mkdir {target}; printf o > {target}/f; ln -s {target} link")
    assert outcomes(box, "d/f", count, swapping(box / "d", box / "link")) <= {
        "i x 1",
        "denied",
        "ENOENT",
        "EBUSY",
    }


@rounds
@pytest.mark.parametrize("how", ["in place", "by rename"])
def test_the_file_is_rewritten_between_chunks(box, count, how):
    set_limits(box, bridgeChunkBytes=3000)
    box.write({"f": "a" * 9000})

    def rewrite():
        for letter in b"b", b"a":
            with open(
                box / ("f" if how == "in place" else "new"), "r+b" if how == "in place" else "wb", 0
            ) as file:
                for _ in range(3):
                    file.write(letter * 3000)
            if how == "by rename":
                os.rename(box / "new", box / "f")
            os.sched_yield()

    assert outcomes(box, "f", count, rewrite) <= {"a x 9000", "b x 9000", "EBUSY"}


def test_not_even_a_snapshot_is_served_once_the_root_is_replaced(box):
    set_limits(box)
    box.write({"f": "content"})
    client = Client(box)
    snapshot = client.open("f")
    box.shell("cd ..; mv project old; cp -a old project")
    assert {client.part(snapshot), client.read("f"), client.stat("f"), client.list()} == {
        Failure("workspace-replaced")
    }
