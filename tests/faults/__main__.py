"""Fails fswriter's and journald's calls at the os seam, one at a time, and again during recovery."""

import argparse
import itertools
import sys
import time
from collections import Counter
from collections.abc import Iterable
from pathlib import Path

from tests.crash import workers
from tests.faults import series
from tests.faults.series import SERIES, Result, Share

LAYOUTS = {"together": False, "apart": True}

_SHARES, _SAMPLE_EACH = 4, 60
_COLUMNS = {
    "cases": "cases",
    "struck": "struck",
    "twice": "twice",
    "DONE": "done",
    "NOT_DONE": "not done",
    "NOTHING": "unknown",
}
# Threads share out the work, so the number of calls can differ by a few between two runs.
_STRUCK_AT_LEAST = 0.9


def parse_options(names: Iterable[str], sample: int) -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="python3 -m tests.faults", description=__doc__)
    parser.add_argument("installed", type=Path, help="the installed tree with the faulty roles")
    parser.add_argument("--full", action="store_true", help="every case, not a sample")
    parser.add_argument("--sample", type=int, default=sample, help="cases of each series and layout")
    parser.add_argument("--series", nargs="+", choices=list(names), default=list(names))
    parser.add_argument("--layouts", nargs="+", choices=LAYOUTS, default=list(LAYOUTS))
    parser.add_argument("--only", default="", metavar="PATTERN", help="such as fswriter:os_flush:3:EIO")
    parser.add_argument("--seed", type=int, default=0, help="another gives another sample")
    return parser.parse_args()


def plan(options: argparse.Namespace) -> list[Share]:
    count, limit = (_SHARES, None) if options.full else (1, options.sample)
    return [
        Share(name, LAYOUTS[layout], options.seed, number, count, limit, options.only)
        for name, layout, number in itertools.product(options.series, options.layouts, range(count))
    ]


def name_of(result: Result) -> str:
    return f"{result.share.series}, {'apart' if result.share.apart else 'together'}"


def report(results: Iterable[Result], seed: int) -> int:
    started = time.monotonic()
    row = ("{:28}" + "{:>9}" * (len(_COLUMNS) + 2)).format
    print(row("", "calls", *_COLUMNS.values(), "failed"))
    failed = cases = 0
    for name, group in itertools.groupby(results, name_of):
        shares = list(group)
        counts = sum((share.counts for share in shares), Counter[str]())
        failures = sorted(failure for share in shares for failure in share.failures)
        print(row(name, shares[0].points, *(counts[key] for key in _COLUMNS), len(failures)), flush=True)
        if counts["struck"] + len(failures) < counts["cases"] * _STRUCK_AT_LEAST:
            failures.append("too many of the faults never struck")
        for failure in failures:
            print(f"    {failure}", flush=True)
        failed += len(failures)
        cases += counts["cases"]
    summary = f"{cases} cases, {failed} failed, seed {seed}"
    print(f"faults: {summary}, {time.monotonic() - started:.0f} s")
    return failed > 0 or not cases


def main() -> int:
    options = parse_options(SERIES, _SAMPLE_EACH)
    return report(workers.run(series.run, plan(options), {"faulty": options.installed}), options.seed)


if __name__ == "__main__":
    sys.exit(main())
