"""Runs from a long-lived Node host, against what else Node could spawn."""

import json
import os

from .report import Row, milliseconds, time_row
from .runs import add_secrets, bubblewrap


def measure(bench, workspace, job, under=()):
    overlay = ["--overlay", bench.fresh("upper"), bench.fresh("work")]
    settings = {
        "installation": bench.prefix,
        "workspace": workspace,
        "stateRoot": bench.directory / "state",
        "bubblewrap": bubblewrap(workspace, overlay),
        "rounds": bench.most_rounds,
        "job": job,
    }
    os.sync()
    bench.time([*under, "node", bench.tools / "warm.js", json.dumps(settings, default=str)])
    return json.loads(bench.output.splitlines()[-1])


def from_node(bench):
    workspace = bench.tree("workspace", 50_000, size=64)
    add_secrets(workspace)
    times = measure(bench, workspace, "true")
    yield time_row("Node: run true, 50,000 files, against bwrap", times["ours"], times["bubblewrap"], 0.33)
    yield time_row("  against sandbox-runtime as a library", times["ours"], times["sandbox-runtime"])
    yield time_row("  back to back, with no time to build ahead", times["back to back"], times["bubblewrap"])
    times = measure(bench, workspace, "files")
    yield Row("  readFile", milliseconds(times["read"]))
    yield Row("  writeFile, as a durable transaction", milliseconds(times["write"]))


def git_status(bench):
    workspace = bench.tree("workspace", 10_000, size=64)
    git = ["git", "-C", workspace, "-c", "user.name=Bench", "-c", "user.email=bench@example.org"]
    for words in ["init", "-q"], ["add", "-A"], ["-c", "gc.auto=0", "commit", "-qm", "All"]:
        bench.time([*git, *words])
    times = measure(bench, workspace, "git")
    yield time_row("Node: git status, 10,000 files, against no sandbox", times["ours"], times["outside"], 1.5)


def give_package_its_executables(bench):
    native = bench.tools / "node_modules/ycode-sandbox/native"
    if not native.exists():
        native.mkdir()
        (native / "linux").symlink_to(bench.prefix)


def centre(bench):
    give_package_its_executables(bench)
    times = measure(bench, bench.tree("workspace", 200), "centre")
    for label, name in ("a draft of 30,000 files", "files"), ("a diff of 50,000 lines", "lines"):
        yield Row(
            f"Centre: {label} on screen", milliseconds(times[name]), target="1 s", missed=times[name] > 1
        )
        yield Row("  a frame while scrolling, at 60 Hz", milliseconds(times[f"{name} frame"]))


def through_mcp(bench):
    give_package_its_executables(bench)
    times = measure(bench, bench.tree("workspace", 200), "mcp")
    for label, name in ("execute_command", "run"), ("read_file", "read"):
        row = time_row(f"MCP: {label}, against the library call", times[f"{name} tool"], times[name])
        row.target, row.missed = "+1 ms", times[f"{name} tool"] - times[name] > 0.001
        yield row
    yield Row("  a ping, which the SDK answers by itself", milliseconds(times["ping"]))
