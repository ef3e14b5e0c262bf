"""Whether a long history slows anything down."""

import itertools
import json
import os

from .report import time_row

TRANSACTIONS = 100_000


def project(bench, name, transactions):
    workspace, state, edits = bench.tree(name, 200), f"{name}-state", itertools.count()

    def ysb(*arguments):
        return bench.time(bench.ysb(workspace, *arguments, state=state))

    def edit_and_commit():
        ysb("run", "--", "sh", "-c", f"echo {next(edits)} > '{workspace}/edited'")
        return {(name, "commit"): ysb("commit")}

    edit_and_commit()
    places = [bench.directory / state, workspace, bench.env["HOME"]]
    bench.time([bench.tools / "grow_history", *places, transactions])
    ysb("log", "--all", "--json")
    assert len(json.loads(bench.output)) == transactions
    return {
        "run true": lambda: {(name, "run true"): ysb("run", "--", "true")},
        "log": lambda: {(name, "log"): ysb("log")},
        "commit": edit_and_commit,
    }


def long_history(bench):
    old, new = project(bench, "old", TRANSACTIONS), project(bench, "new", 1)
    os.sync()
    for step in old:
        times = bench.medians(100, old[step], new[step])
        label = f"{step} after {TRANSACTIONS:,} transactions, against after one"
        yield time_row(label, times["old", step], times["new", step], 1.2)
