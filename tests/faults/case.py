"""Runs one command with one fault, recovers under another, and checks what is left."""

import errno
import os
import shutil
import tempfile
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path

from tests.crash import namespace, workers
from tests.crash.product import Product, Reply, require
from tests.crash.workload import Promise, Workload
from tests.faults.injector import Fault, Injector, Observed

RECOVER = ("maintain", "recover")
_RECOVERY_REQUIRED = 4
# The host lost touch with a role, and says so. It cannot know the outcome.
_UNKNOWN = ("role-died", "channel-closed", "truncated-frame")


@dataclass(frozen=True)
class Case:
    fault: Fault | None
    in_recovery: Fault | None

    def __str__(self) -> str:
        return f"{self.fault}, then {self.in_recovery}"


def _holds_attributes(path: Path) -> bool:
    try:
        os.setxattr(path, "user.probe", b"")
    except OSError as error:
        if error.errno != errno.EOPNOTSUPP:
            raise
        return False
    return True


@contextmanager
def _volume(path: Path) -> Iterator[Path]:
    """A mount of its own. Before Linux 6.6 a tmpfs cannot hold a draft, so it is then a slower bind mount."""
    with workers.scratch_tmpfs(namespace.user_directory(path)):
        if _holds_attributes(path):
            yield path
            return
    with tempfile.TemporaryDirectory(prefix="ysb-crash-") as directory:
        namespace.bind(namespace.give_to_user(Path(directory)), path)
        try:
            yield path
        finally:
            namespace.unmount(path, lazily=True)


def _promise_of(reply: Reply) -> Promise:
    if reply.code == 0:
        return Promise.DONE
    require(reply.code in (1, 3, _RECOVERY_REQUIRED), f"the host gave {reply}")
    unknown = reply.code == _RECOVERY_REQUIRED or reply.error in _UNKNOWN
    return Promise.NOTHING if unknown else Promise.NOT_DONE


class Bench(ExitStack):
    def __init__(self, make: Callable[[Path], Workload], apart: bool, programs: Path, scratch: Path) -> None:
        super().__init__()
        self.workload = make(scratch)
        home = namespace.user_directory(scratch / "home")
        self._injector = Injector(home)
        first = self.enter_context(_volume(scratch / "first"))
        second = self.enter_context(_volume(scratch / "second")) if apart else first
        workspace = namespace.user_directory(first / "workspace")
        self._product = Product(programs / "faulty", workspace, second / "state", home)

    def _start_afresh(self) -> None:
        """The cache stays: hashing the executables again would be half of a case's time."""
        areas = [area for area in self._product.state_root.glob("*") if area.name != "cache"]
        for path in *areas, *self._product.workspace.iterdir():
            if path.is_dir() and not path.is_symlink():
                shutil.rmtree(path)
            else:
                path.unlink()
        self.workload.prepare(self._product)

    def _attempt(self, command: tuple[str, ...], fault: Fault | None) -> tuple[Reply, Observed]:
        with self._injector.armed(fault, self.workload.days_ahead) as observed:
            reply = self._product.ysb(*command)
        if self.workload.is_mixed(self._product):
            require(reply.code, f"{command[-1]} reported success, and left the workspace half done")
            state = self._product.states()[:1]
            require(state == ["recovery-required"], f"half done after {reply}, but the log says {state}")
        return reply, observed

    def run(self, case: Case, *, thorough: bool = True) -> tuple[Promise, Observed, Observed]:
        """Gives what the command answered, and what was seen of it and of the recovery."""
        self._start_afresh()
        reply, command = self._attempt(self.workload.command, case.fault)
        promise = _promise_of(reply)
        if not command.fired:
            require(promise is Promise.DONE, f"without a fault, {reply}")
            self.workload.check_uninterrupted(self._product)
        self.workload.check_promise(self._product, promise, str(reply))
        _, recovery = self._attempt(RECOVER, case.in_recovery)
        # A recovery that fails may leave a mode opened up. `_attempt` has seen the log admit that.
        if not self.workload.is_mixed(self._product):
            self.workload.check_promise(self._product, promise, f"told that {promise.value}")
        self.workload.check(self._product, promise, thorough=thorough)
        return promise, command, recovery
