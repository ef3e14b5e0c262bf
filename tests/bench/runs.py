"""What it costs to enter and leave the sandbox."""

import contextlib
import os
from pathlib import Path

from .report import memory_row, time_row


def bubblewrap(workspace, overlay):
    """The same namespaces and view, with no survey, Landlock, seccomp or journal. Needs 0.11 or later."""
    argv = ["bwrap", "--unshare-all", "--unshare-user", "--die-with-parent", "--new-session"]
    for path in map(Path, ("/usr", "/etc", "/bin", "/sbin", "/lib", "/lib64")):
        argv += ["--symlink", os.readlink(path), path] if path.is_symlink() else ["--ro-bind-try", path, path]
    argv += ["--proc", "/proc", "--dev", "/dev", "--tmpfs", "/tmp", "--overlay-src", workspace]
    return [*argv, *overlay, workspace, "--chdir", workspace, "true"]


def time_runs(bench, workspace, rounds):
    run = bench.ysb(workspace, "run", "--", "true")
    on_disk = bubblewrap(workspace, ["--overlay", bench.fresh("upper"), bench.fresh("work")])
    in_memory = bubblewrap(workspace, ["--tmp-overlay"])

    def first_run():
        bench.fresh("unused-state")
        return {"first": bench.time(bench.ysb(workspace, "run", "--", "true", state="unused-state"))}

    # Unmounting bubblewrap's overlay would otherwise wait for the tree that was just written.
    os.sync()
    for argv in (run, run, on_disk, in_memory):
        bench.time(argv)
    times = bench.medians(
        rounds,
        lambda: {"ours": bench.time(run), "ours, all": bench.until_quiet},
        lambda: {"on disk": bench.time(on_disk), "on disk, all": bench.until_quiet},
        lambda: {"in memory": bench.time(in_memory)},
    )
    return times | bench.medians(rounds // 5, first_run)


def other_sandboxes(bench, workspace):
    """Each as npm installs it, with its own defaults. Neither gives a private view or hides .env."""
    tools = bench.tools / "peers/node_modules/.bin"
    commands = {
        "ours": bench.ysb(workspace, "run", "--", "true"),
        "sandbox-runtime": [tools / "srt", "-c", "true"],
        "codex sandbox": [tools / "codex", "sandbox", "--", "true"],
    }
    with contextlib.chdir(workspace):
        times = bench.medians(
            15, *(lambda name=name: {name: bench.time(commands[name])} for name in commands)
        )
    for name, target in ("sandbox-runtime", 0.02), ("codex sandbox", 0.15):
        yield time_row(f"  against {name}", times["ours"], times[name], target)


def add_secrets(workspace):
    for name in ".env", "part0/unit3/.env.local", "part0/unit7/server.key":
        (workspace / name).write_text("secret")


def peaks_of_runs(bench, workspace):
    run = bench.ysb(workspace, "run", "--", "true", state="weighed-state")
    return bench.peaks(run, run)


def small_project(bench):
    workspace = bench.tree("workspace", 200)
    times = time_runs(bench, workspace, 200)
    yield time_row("run true, 200 files, against bwrap --overlay", times["ours"], times["on disk"], 1.0)
    yield from other_sandboxes(bench, workspace)
    yield time_row("  until every process has ended", times["ours, all"], times["on disk, all"])
    yield time_row("  against bwrap --tmp-overlay, which keeps nothing", times["ours"], times["in memory"])
    yield time_row("  first run, with a new state root", times["first"], times["on disk"])
    yield memory_row("  memory", peaks_of_runs(bench, workspace), 8)


def large_project(bench):
    workspace = bench.tree("workspace", 50_000, size=64)
    add_secrets(workspace)
    times = time_runs(bench, workspace, 50)
    yield time_row(
        "run true, 50,000 files, secrets hidden, against bwrap", times["ours"], times["on disk"], 2.0
    )
    yield from other_sandboxes(bench, workspace)
    yield time_row("  first run, with a new state root", times["first"], times["on disk"])
    yield memory_row("  memory", peaks_of_runs(bench, workspace), 8)
