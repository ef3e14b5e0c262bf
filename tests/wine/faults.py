"""The fault tests, for fswriter.exe and journald.exe. Run it with a Wine prefix in the environment."""

import os
import sys
import tempfile
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from dataclasses import replace
from functools import partial
from pathlib import Path

from tests.crash.product import Reply, require
from tests.crash.workload import Workload
from tests.faults import __main__ as faults
from tests.faults.case import Bench
from tests.faults.injector import Fault, Injector, Observed
from tests.faults.series import Result, Series, Share, run_on
from tests.wine.product import WineProduct
from tests.wine.workloads import Commit, Undo

_SAMPLE_EACH = 2
_BEFORE_THE_PLAN, _IN_THE_GAP = "os_publish_replacing", "os_publish_no_replace"
_BEFORE_COMMIT, _AFTER_COMMIT = "os_hold_off_writers", "os_remove"

SERIES = {
    "commit": Series(Commit, typical_death=_IN_THE_GAP),
    "renames": Series(Commit, typical_death=_IN_THE_GAP),
    "undo": Series(Undo, typical_death=_IN_THE_GAP),
    "recover-staged": Series(Commit, _BEFORE_THE_PLAN),
    "recover-gap": Series(Commit, _IN_THE_GAP),
    "recover-swapped": Series(Commit, _BEFORE_COMMIT),
    "recover-committed": Series(Commit, _AFTER_COMMIT),
    "recover-undo": Series(Undo, _IN_THE_GAP),
}


class WineBench(Bench):
    """Each case has new directories. With `apart`, the state root is on another file system."""

    def __init__(self, make: Callable[[Path], Workload], apart: bool, installed: Path) -> None:
        ExitStack.__init__(self)
        self._scratch = self._directory(None)
        self._distant = self._directory("/dev/shm") if apart else self._scratch
        self._installed = installed
        self.workload = make(self._scratch)
        (self._scratch / "home").mkdir()
        self._injector = Injector(self._scratch / "home")

    def _directory(self, parent: str | None) -> Path:
        made = tempfile.TemporaryDirectory(prefix="ysb-wine-", dir=parent, ignore_cleanup_errors=True)
        return Path(self.enter_context(made))

    def _start_afresh(self) -> None:
        workspace, state = (Path(tempfile.mkdtemp(dir=each)) for each in (self._scratch, self._distant))
        self._product = WineProduct(self._installed, workspace, state, self._scratch / "home")
        self.workload.prepare(self._product)

    def _attempt(self, command: tuple[str, ...], fault: Fault | None) -> tuple[Reply, Observed]:
        reply, observed = super()._attempt(command, fault)
        require(observed.points, f"no role was started: {reply}")
        return reply, observed


def _run(installed: Path, share: Share) -> Result:
    series = SERIES[share.series]
    # A sample of all calls would seldom hit the few that move the workspace.
    if share.series == "renames" and not share.only:
        share = replace(share, only=f"^fswriter:{_IN_THE_GAP}:")
    with WineBench(series.workload, share.apart, installed) as bench:
        return run_on(bench, series, share)


def main() -> int:
    options = faults.parse_options(SERIES, _SAMPLE_EACH)
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        results = pool.map(partial(_run, options.installed.resolve()), faults.plan(options))
        return faults.report(results, options.seed)


if __name__ == "__main__":
    sys.exit(main())
