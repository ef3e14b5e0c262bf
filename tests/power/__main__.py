"""Cuts the power at every point of the product's work, on ext4, XFS and btrfs. Needs root."""

import argparse
import itertools
import math
import os
import sys
import time
from collections.abc import Callable
from pathlib import Path

from tests.crash import workers
from tests.power import trial
from tests.power.machine import FILE_SYSTEMS
from tests.power.trial import WORKLOADS, Result, Trial

BARRIERS = ("staged", "swapped", "committed")
LAYOUTS = {1: "one disk", 2: "two disks"}

_FULL_STATES, _SHORT_STATES_EACH = 50_000, 20
_BARRIER_WORKLOADS, _BARRIER_STATES_EACH = ("plain-commit", "fresh-save"), 100
_FAILURES_SHOWN = 3
# Against 1 for the others. These are small, or dear for each state.
_SHARES = dict.fromkeys(("fresh-save", "plain-commit", "closed-commit", "kept-draft", "redo"), 0.5)


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="python3 -m tests.power", description=__doc__)
    parser.add_argument("build", type=Path, help="the build directory")
    parser.add_argument("--short", action="store_true", help="check only a sample of each recording")
    parser.add_argument("--states", type=int, default=_FULL_STATES, help="the least to check, in all")
    parser.add_argument("--file-systems", nargs="+", choices=FILE_SYSTEMS, default=list(FILE_SYSTEMS))
    parser.add_argument("--disks", nargs="+", type=int, choices=LAYOUTS, default=list(LAYOUTS))
    parser.add_argument("--workloads", nargs="*", choices=WORKLOADS, default=list(WORKLOADS))
    parser.add_argument("--barriers", nargs="*", choices=BARRIERS, default=BARRIERS, help="those to remove")
    parser.add_argument("--seed", type=int, default=0, help="another gives another sample")
    return parser.parse_args()


def plan(options: argparse.Namespace) -> list[Trial]:
    seeds = itertools.count(options.seed * 1000)
    layouts = list(itertools.product(options.file_systems, options.disks))
    cells = list(itertools.product(layouts, options.workloads))
    total = sum(_SHARES.get(workload, 1) for _, workload in cells)
    trials = []
    for layout, workload in cells:
        share = math.ceil(options.states * _SHARES.get(workload, 1) / total)
        trials.append(Trial(*layout, workload, next(seeds), _SHORT_STATES_EACH if options.short else share))
    if not options.short:
        trials += [
            Trial(*layout, workload, next(seeds), _BARRIER_STATES_EACH, installed=barrier)
            for barrier, layout, workload in itertools.product(options.barriers, layouts, _BARRIER_WORKLOADS)
        ]
    return trials


def layout_of(result: Result) -> str:
    return f"{result.trial.file_system}, {LAYOUTS[result.trial.disks]}"


def print_progress(result: Result) -> None:
    figures = f"{result.states} states, {len(result.failures)} failed"
    lines = [f"{layout_of(result)}, {result.trial.workload}: {figures}", *result.failures[:_FAILURES_SHOWN]]
    print(*lines, sep="\n    ", flush=True)


def print_table(results: list[Result], name_of: Callable[[Result], str]) -> None:
    row = "{:34}{:>11}{:>9}{:>11}{:>14}{:>8}".format
    print(row("", "recordings", "states", "half done", "acknowledged", "failed"))
    for name in dict.fromkeys(map(name_of, results)):
        group = [each for each in results if name_of(each) == name]
        figures = [(r.recordings, r.states, r.half_done, r.acknowledged, len(r.failures)) for r in group]
        print(row(name, *map(sum, zip(*figures, strict=True))))
    print()


def judge_shipped(results: list[Result]) -> list[str]:
    print_table(results, layout_of)
    print_table(results, lambda result: result.trial.workload)
    complaints = [
        f"{layout_of(result)}, {result.trial.workload}: {len(result.failures)} states failed"
        for result in results
        if result.failures
    ]
    return complaints + [
        f"{layout_of(result)}, {result.trial.workload}: no state came after the answer"
        for result in results
        if not result.acknowledged
    ]


def judge_barrier(barrier: str, results: list[Result]) -> list[str]:
    print_table(results, lambda result: f"no {barrier}: {layout_of(result)}")
    failures = [failure for result in results for failure in result.failures]
    if failures:
        print(f"For example, {failures[0]}\n")
    return [] if failures else [f"no state failed without barrier_{barrier}"]


def main() -> int:
    options, started = parse_options(), time.monotonic()
    if os.geteuid():
        sys.exit("Loop devices need root. Run this with sudo.")
    os.environ["PATH"] += ":/usr/sbin:/sbin"
    trials = plan(options)
    programs = {"tools": options.build / "power/tools", "shipped": options.build / "stage"}
    removed = list(dict.fromkeys(each.installed for each in trials if each.installed in BARRIERS))
    programs |= {barrier: options.build / f"power/no-{barrier}/stage" for barrier in removed}
    results = []
    for result in workers.run(trial.run, trials, programs):
        results.append(result)
        if result.trial.installed == "shipped" and (result.failures or not options.short):
            print_progress(result)

    shipped = [result for result in results if result.trial.installed == "shipped"]
    complaints = judge_shipped(shipped) if shipped else []
    for barrier in removed:
        complaints += judge_barrier(barrier, [each for each in results if each.trial.installed == barrier])
    states, failed = sum(each.states for each in shipped), sum(len(each.failures) for each in shipped)
    summary = f"{states} crash states, {failed} failed, seed {options.seed}"
    print(*complaints, f"power cuts: {summary}, {time.monotonic() - started:.0f} s", sep="\n")
    return bool(complaints)


if __name__ == "__main__":
    sys.exit(main())
