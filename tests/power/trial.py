"""Records one workload on one layout, and checks the states that a power cut could leave."""

import random
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path

from tests.crash import namespace, tree
from tests.crash.named import NamedRun, PartCommit
from tests.crash.product import Product, Violation, require
from tests.crash.retention import Retention
from tests.crash.transactions import BulkCommit, ClosedCommit, Commit, PlainCommit, Redo, TreeCommit, Undo
from tests.crash.workload import Promise, Workload, require_tree
from tests.power import log
from tests.power.drafts import FreshSave, KeptDraft
from tests.power.machine import Machine

# With "recover-", the recorded command is the recovery of a workload that a first power cut left half done.
WORKLOADS: dict[str, Callable[[Path], Workload]] = {
    "commit": Commit,
    "fresh-save": FreshSave,
    "plain-commit": PlainCommit,
    "bulk-commit": BulkCommit,
    "tree-commit": TreeCommit,
    "closed-commit": ClosedCommit,
    "undo": Undo,
    "redo": Redo,
    "recover-commit": Commit,
    "recover-tree": TreeCommit,
    "recover-undo": Undo,
    "retention": Retention,
    "kept-draft": KeptDraft,
    "named-run": NamedRun,
    "part-commit": PartCommit,
}

_SUBSETS = 2
_THOROUGH_ONE_IN = 8
# How often a neighbour flushes, in percent of the product's changes. Recordings take them in turn.
_NOISES = (10, 0, 30, 3)
_NOISE_TO_INTERRUPT = 50


@dataclass(frozen=True)
class Trial:
    file_system: str
    disks: int
    workload: str
    seed: int
    # It records until it has this many. Of the last recording it checks only a sample.
    states: int
    installed: str = "shipped"


@dataclass
class Result:
    trial: Trial
    recordings: int = 0
    states: int = 0
    half_done: int = 0
    acknowledged: int = 0
    failures: list[str] = field(default_factory=list)


class _Bench:
    def __init__(self, trial: Trial, programs: Path, scratch: Path, machine: Machine) -> None:
        self.trial, self.result, self.machine = trial, Result(trial), machine
        self.chance = random.Random(trial.seed)
        self.neighbour = programs / "tools/neighbour"
        self.workload = WORKLOADS[trial.workload](scratch)
        workspace, state_root = machine.roots[0] / "workspace", machine.roots[-1] / "state"
        home = namespace.user_directory(scratch / "home")
        self.product = Product(programs / trial.installed, workspace, state_root, home)
        self.product.able_to_run = self._able_to_run
        with machine.running():
            for root in machine.roots:
                namespace.give_to_user(root)
                (root / "neighbour").touch()
                namespace.give_to_user(root / "neighbour")
            namespace.user_directory(workspace)
            self.workload.prepare(self.product)
            # Any call now notes that the executables were checked, which spares every state their hashing.
            if state_root.exists():
                self.product.states()
        self.prepared = machine.save()

    def _beside_neighbour(self, noise: int) -> Product:
        own = [root / "neighbour" for root in self.machine.roots]
        paths = [*own, *own, *(self.product.workspace / name for name in ("", "src", "locked"))]
        wrapper = [self.neighbour, self.chance.getrandbits(31), noise, *paths, "--"]
        return replace(self.product, wrapper=wrapper if noise else [])

    def _record(
        self, start: list[log.Image], command: tuple[str, ...], noise: int, wanted: tree.Tree
    ) -> tuple[list[log.Cut], int]:
        """Gives the cuts, and the position in the log at which the command answered."""
        machine, answered = self.machine, []
        machine.load(start)
        with machine.recording():
            self.workload.just_before(self.product)
            product = self._beside_neighbour(noise)
            reply = product.ysb(*command, on_answer=lambda: answered.append(machine.log_position()))
            require(reply.code == 0, f"without a power cut, {reply}")
            require_tree(tree.read(product.workspace), "without a power cut", wanted)
            # What the command left to the kernel's write-back reaches the disk in some order too.
            for root in machine.roots:
                namespace.flush_file_system(root)
            end = machine.log_position()
            self.workload.check_uninterrupted(self.product)
        return log.cuts(start, machine.events(end), _SUBSETS, self.chance), answered[0]

    def _half_done(self) -> list[log.Image]:
        cuts, _ = self._record(self.prepared, self.workload.command, _NOISE_TO_INTERRUPT, self.workload.after)
        for cut in self.chance.sample(cuts, len(cuts)):
            self.machine.load(cut.images())
            with self.machine.running():
                if self.workload.is_mixed(self.product):
                    return cut.images()
        raise Violation("no power cut left the workspace half done, so there is no recovery to test")

    def _check(self, cut: log.Cut, promise: Promise) -> None:
        self.result.states += 1
        self.result.acknowledged += promise is not Promise.NOTHING
        self.machine.load(cut.images())
        try:
            with self.machine.running():
                self.result.half_done += self.workload.is_mixed(self.product)
                thorough = self.chance.randrange(_THOROUGH_ONE_IN) == 0
                self.workload.check_promise(self.product, promise, f"told that {promise.value}")
                self.workload.check(self.product, promise, thorough=thorough)
        except (Violation, OSError) as problem:
            self.result.failures.append(f"recording {self.result.recordings}, byte {cut.position}: {problem}")

    @contextmanager
    def _able_to_run(self) -> Iterator[None]:
        """A named draft's mark from another boot counts as missing, so without it the run is as after one."""
        for mark in self.product.state_root.glob("drafts/*/*/followed"):
            mark.unlink()
        with self.machine.with_own_boot_id():
            yield

    def record_and_check(self) -> None:
        noise = _NOISES[self.result.recordings % len(_NOISES)]
        self.result.recordings += 1
        if self.trial.workload.startswith("recover-"):
            start, promise = self._half_done(), Promise.NOT_DONE
            with self.machine.restarted():
                cuts, answered = self._record(start, ("maintain", "recover"), noise, self.workload.before)
        else:
            promise = Promise.DONE
            cuts, answered = self._record(self.prepared, self.workload.command, noise, self.workload.after)
        missing = self.trial.states - self.result.states
        if len(cuts) > missing:
            # The first state after the answer is the hardest test of it.
            first = next(cut for cut in cuts if cut.position >= answered)
            others = [cut for cut in cuts if cut is not first]
            cuts = [first, *self.chance.sample(others, missing - 1)]
        with self.machine.restarted():
            for cut in cuts:
                self._check(cut, promise if cut.position >= answered else Promise.NOTHING)


def run(trial: Trial, programs: Path, scratch: Path) -> Result:
    with closing(Machine(scratch, trial.file_system, trial.disks, programs / "tools/logdisk")) as machine:
        bench = _Bench(trial, programs, scratch, machine)
        while bench.result.states < trial.states:
            bench.record_and_check()
        return bench.result
