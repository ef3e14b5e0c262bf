"""Runs inside the sandbox: makes the calls on stdin with the Python client. Bytes travel as hex."""

import json
import os
import sys

import ycode_sandbox_bridge as bridge

workspace, snapshots = bridge.connect(), []


def entries(listing):
    return [[os.fsencode(entry.name).hex(), entry.kind] for entry in listing]


def stat(path):
    status = workspace.stat(bytes.fromhex(path))
    return [*status[:3], status.mtime_ns // 10**9]


def open_snapshot(path):
    snapshots.append(workspace.open(bytes.fromhex(path)))
    return [len(snapshots) - 1, snapshots[-1].sha256]


CALLS = {
    "read": lambda path, offset, length: workspace.read_file(bytes.fromhex(path), offset, length).hex(),
    "stat": stat,
    "list": lambda path: entries(workspace.readdir(bytes.fromhex(path))),
    "query": lambda request: workspace.query(request)[1:],
    "pages": lambda path, size: [
        entries(page) for page in workspace.readdir_pages(bytes.fromhex(path), size)
    ],
    "open": open_snapshot,
    "part": lambda number, offset, length: snapshots[number].read(offset, length).hex(),
    "close": lambda number: snapshots[number].close(),
}

print("ready", flush=True)
for line in sys.stdin:
    name, *rest = json.loads(line)
    try:
        answer = {"value": CALLS[name](*rest)}
    except bridge.BridgeError as error:
        answer = {"code": error.code, "state": error.state}
    print(json.dumps({**answer, "id": workspace.last_request_id, "pid": os.getpid()}), flush=True)
