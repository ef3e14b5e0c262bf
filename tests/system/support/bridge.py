"""Runs with the read bridge, driven call by call from outside."""

import json
import os
from pathlib import Path
from subprocess import PIPE
from typing import NamedTuple

from support.box import PYTHON

BRIDGE = "--bridge", "workspace-read"
USERS = Path(__file__).parent / "bridge_users"
COMMANDS = {
    "node": ["node", "-e", (USERS / "node.cjs").read_text(), "async"],
    "node-sync": ["node", "-e", (USERS / "node.cjs").read_text(), "sync"],
    "python": [PYTHON, "-c", (USERS / "python.py").read_text()],
    "shell": [PYTHON, "-c", (USERS / "shell.py").read_text()],
}
# For tests that are not about the deadlines, on a machine that may be busy.
UNHURRIED = {"bridgeReadTimeoutMs": 100_000, "bridgeReplyTimeoutMs": 100_000}


class Failure(NamedTuple):
    code: str


def set_limits(box, **limits):
    box.set_policy({"limits": UNHURRIED | limits})


def start(box, command, *flags, **options):
    report = "--report", box.root / "report.json"
    return box.start("run", *BRIDGE, *report, *flags, "--", *command, stdin=PIPE, **options)


def report_of(box):
    return json.loads((box.root / "report.json").read_text())


def program(source):
    return [PYTHON, "-c", source]


def raw_program(source):
    return program((USERS / "raw.py").read_text() + source)


def output_of(box, command, *flags, code=0):
    return box.finish(start(box, command, *flags), code).stdout


def look_up(box, *ids):
    return box.json("maintain", "broker-operation", *ids)


def named(entries):
    return [(os.fsdecode(bytes.fromhex(name)), kind) for name, kind in entries]


class Client:
    """Each call gives its result or a Failure. `last` has the request's id and the caller's pid."""

    def __init__(self, box, kind="python", *flags, **options):
        self.box, self.kind = box, kind
        self.process = start(box, COMMANDS[kind], *flags, **options)
        assert self.process.stdout.readline() == b"ready\n", box.finish(self.process, None).stderr

    def send(self, *call):
        self.process.stdin.write(json.dumps(call).encode() + b"\n")
        self.process.stdin.flush()

    def receive(self, shape=tuple):
        line = self.process.stdout.readline()
        assert line, self.box.finish(self.process, None).stderr
        self.last = json.loads(line)
        return Failure(self.last["code"]) if "code" in self.last else shape(self.last["value"])

    def call(self, shape, *call):
        self.send(*call)
        return self.receive(shape)

    def read(self, path, offset=0, length=None):
        return self.call(bytes.fromhex, "read", os.fsencode(path).hex(), offset, length)

    def stat(self, path):
        return self.call(tuple, "stat", os.fsencode(path).hex())

    def list(self, path=""):
        return self.call(named, "list", os.fsencode(path).hex())

    def query(self, request):
        return self.call(tuple, "query", request)

    def pages(self, path, size):
        return self.call(
            lambda pages: [named(page) for page in pages], "pages", os.fsencode(path).hex(), size
        )

    def open(self, path):
        return self.call(tuple, "open", os.fsencode(path).hex())

    def part(self, snapshot, offset=0, length=None):
        return self.call(bytes.fromhex, "part", snapshot[0], offset, length)

    def close(self, snapshot):
        self.call(str, "close", snapshot[0])

    def finish(self, code=0):
        """Ends the run, and gives its report."""
        self.box.finish(self.process, code)
        return report_of(self.box)
