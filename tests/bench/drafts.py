"""Runs in a draft that lasts, and its diff."""

import shutil

from .report import Row, milliseconds, time_row
from .warm import measure

FILES, EXTRA_SECONDS = 30_000, 0.005
# Between two medians of the same work.
NOISE = 1.15


def in_a_large_draft(bench):
    workspace, packages = bench.tree("workspace", 200), bench.tree("packages", FILES, size=256)

    def run(name, *command):
        return bench.ysb(workspace, "run", "--draft", name, "--allow-read", packages, "--", *command)

    filled = bench.time(run("large", "cp", "-R", packages, "node_modules"))
    times = measure(bench, workspace, "drafts")
    row = time_row(
        "Node: one file in a draft of 30,000, against an empty one", times["large"], times["second"]
    )
    row.target, row.missed = "+5 ms", times["large"] - times["second"] > EXTRA_SECONDS
    yield row
    yield time_row(
        "  a draft's hundredth run, against its second", times["hundredth"], times["second"], NOISE
    )
    edit = ["sh", "-c", "echo >> part0/unit0/file0.c"]
    times = bench.medians(
        20, *(lambda name=name: {name: bench.time(run(name, *edit))} for name in ("large", "small"))
    )
    yield time_row("  from the command line, against a small draft", times["large"], times["small"])
    yield Row("  the run that copies in the 30,000 files, flushed", milliseconds(filled))


def diff(bench):
    old, new = bench.tree("old", 1000, size=8192), bench.fresh("new")
    shutil.copytree(old, new, dirs_exist_ok=True)
    edit = "find . -name '*.c' | xargs sed -i '20s/^/edited/; 90d'"
    bench.time(["sh", "-c", f"cd {new}; {edit}"])
    bench.time(bench.ysb(old, "run", "--draft", "work", "--", "sh", "-c", edit))
    git = ["sh", "-c", f"git diff --no-index {old} {new}; test $? = 1"]
    times = bench.medians(
        20, lambda: {"ours": bench.time(bench.ysb(old, "diff"))}, lambda: {"git": bench.time(git)}
    )
    yield time_row(
        "diff of 1,000 edited files, against git diff --no-index", times["ours"], times["git"], 1.0
    )
