"""The view as a kept copy, on a system that refuses user namespaces."""

import os

from . import warm
from .report import time_row

WITHOUT_NAMESPACES = ["bwrap", "--unshare-user", "--disable-userns", "--dev-bind", "/", "/"]


def kept_copy(bench):
    workspace, mirror = bench.tree("workspace", 50_000), bench.fresh("mirror")
    # Both start through bubblewrap, so that both pay for it.
    runs = []
    rsync = [*WITHOUT_NAMESPACES, "rsync", "-a", f"{workspace}/", mirror]

    def first():
        """In a new state root: removing the last one would slow the disk down."""
        run = [*WITHOUT_NAMESPACES, *bench.ysb(workspace, "run", "--", "true", state=f"state{len(runs)}")]
        runs.append(run)
        os.sync()
        return {"first": bench.time(run), "second": bench.time(run)}

    bench.time(rsync)
    times = bench.medians(2, first) | bench.medians(
        10, lambda: {"later": bench.time(runs[-1])}, lambda: {"rsync": bench.time(rsync)}
    )
    yield time_row("Copy: second run, 50,000 files, against the first", times["second"], times["first"], 0.1)
    yield time_row("  against rsync -a finding nothing to do", times["later"], times["rsync"], 1)


def without_namespaces(bench):
    workspace = bench.tree("workspace", 10_000, size=64)
    overlay, fenced = (warm.measure(bench, workspace, "repeat", under) for under in ([], WITHOUT_NAMESPACES))
    label = "Node, no namespaces: run true, 10,000 files, against overlay"
    yield time_row(label, fenced["true"], overlay["true"], 2)
    yield time_row("  read every file", fenced["read"], overlay["read"])
