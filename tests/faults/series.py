"""Which calls fail: each of a command's in turn, or each of a recovery's."""

import random
import re
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from tests.crash.named import PartCommit
from tests.crash.product import Violation, require
from tests.crash.transactions import BulkCommit, ClosedCommit, Commit, TreeCommit, Undo
from tests.crash.workload import Workload
from tests.faults.ageing import Ageing
from tests.faults.case import Bench, Case
from tests.faults.injector import Fault, Kind, Point

_THOROUGH_ONE_IN = 4


@dataclass(frozen=True)
class Series:
    """With `killed_at`, fswriter dies at its last call of that function, and the recovery's calls fail."""

    workload: Callable[[Path], Workload]
    killed_at: str = ""
    # Without it, each fault is followed by one among the calls that recover from a death here.
    typical_death: str = "os_set_mode"


_BEFORE_THE_PLAN, _BEFORE_COMMIT, _AFTER_COMMIT = "os_publish_replacing", "os_set_mode", "os_remove"

SERIES = {
    "commit": Series(Commit),
    "bulk-commit": Series(BulkCommit),
    "tree-commit": Series(TreeCommit),
    "closed-commit": Series(ClosedCommit),
    "part-commit": Series(PartCommit),
    "undo": Series(Undo),
    "retention": Series(Ageing),
    "recover-staged": Series(Commit, _BEFORE_THE_PLAN),
    "recover-swapped": Series(Commit, _BEFORE_COMMIT),
    "recover-committed": Series(Commit, _AFTER_COMMIT),
    "recover-tree": Series(TreeCommit, _BEFORE_COMMIT),
    "recover-undo": Series(Undo, _BEFORE_COMMIT),
}


@dataclass(frozen=True)
class Share:
    """Of a series' shuffled faults, every `shares`th from `number` on, and no more than `limit`."""

    series: str
    apart: bool
    seed: int
    number: int
    shares: int
    limit: int | None
    only: str


@dataclass
class Result:
    share: Share
    points: int
    counts: Counter[str] = field(default_factory=Counter)
    failures: list[str] = field(default_factory=list)


def _kill_at_last(function: str, points: list[Point]) -> Fault:
    return Fault(max(point for point in points if point[:2] == ("fswriter", function)), Kind.KILL)


def _cases(bench: Bench, series: Series, chance: random.Random) -> list[Case]:
    """One for each call and kind of fault."""
    _, command, _ = bench.run(Case(None, None))
    kill = _kill_at_last(series.killed_at or series.typical_death, command.points)
    _, killed, recovery = bench.run(Case(kill, None))
    require(killed.fired, f"{kill} did not strike")
    again = [Fault(point, kind) for point in recovery.points for kind in Kind]
    if series.killed_at:
        return [Case(kill, fault) for fault in again]
    return [Case(Fault(point, kind), chance.choice(again)) for point in command.points for kind in Kind]


def run(share: Share, programs: Path, scratch: Path) -> Result:
    series = SERIES[share.series]
    with Bench(series.workload, share.apart, programs, scratch) as bench:
        return run_on(bench, series, share)


def run_on(bench: Bench, series: Series, share: Share) -> Result:
    chance = random.Random(share.seed)
    cases = _cases(bench, series, chance)
    result = Result(share, len(cases) // len(Kind))
    chance.shuffle(cases)
    chosen = [case for case in cases if re.search(share.only, str(case))][share.number :: share.shares]
    for index, case in enumerate(chosen[: share.limit]):
        result.counts["cases"] += 1
        try:
            thorough = bool(share.only) or index % _THOROUGH_ONE_IN == 0
            promise, command, recovery = bench.run(case, thorough=thorough)
        except Violation as violation:
            result.failures.append(f"{case}: {violation}")
            continue
        result.counts[promise.name] += 1
        result.counts["struck"] += (recovery if series.killed_at else command).fired
        result.counts["twice"] += command.fired and recovery.fired
    return result
