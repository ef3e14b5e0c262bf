"""Runs inside the sandbox: makes the calls that arrive on stdin with ysb-bridge. Bytes travel as hex."""

import json
import re
import sys
from subprocess import PIPE, Popen


def entry(name):
    return [name.rstrip(b"/").hex(), "directory" if name.endswith(b"/") else "file"]


def status(kind, size, mode, time):
    return [kind, int(size), int(mode, 8), int(time)]


SHAPES = {
    "read": bytes.hex,
    "stat": lambda out: status(*out.decode().split()),
    "list": lambda out: [entry(name) for name in out.split(b"\0")[:-1]],
    "query": lambda out: [*out.decode().split(), None][:2],
}

print("ready", flush=True)
for line in sys.stdin:
    name, subject, *span = json.loads(line)
    options = [
        f
        for flag, n in zip(("--offset", "--length"), span, strict=False)
        if n is not None
        for f in (flag, str(n))
    ]
    subject = subject if name == "query" else bytes.fromhex(subject)
    process = Popen(
        ["ysb-bridge", "--print-id", "--null", *options, name, "--", subject], stdout=PIPE, stderr=PIPE
    )
    out, err = process.communicate()
    request, code = re.match(rb"(?:([-0-9a-f]{36})\n)?(?:ysb-bridge: ([^:]+):)?", err).groups()
    assert bool(code) == bool(process.returncode) and not (code and out), err
    answer = {"code": code.decode()} if code else {"value": SHAPES[name](out)}
    print(json.dumps({**answer, "id": request and request.decode(), "pid": process.pid}), flush=True)
