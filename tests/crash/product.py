"""The installed `ysb`, on one workspace and state root."""

import json
import os
import select
import signal
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, nullcontext, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

_PATIENCE_SECONDS = 120


class Violation(Exception):
    """The product broke a guarantee."""


def require(holds: object, complaint: str) -> None:
    if not holds:
        raise Violation(complaint)


@dataclass(frozen=True)
class Reply:
    code: int
    output: str
    words: str

    @property
    def value(self) -> Any:
        try:
            return json.loads(self.output)
        except ValueError:
            raise Violation(f"the reply is not JSON: {self}") from None

    @property
    def error(self) -> str:
        return str(self.value["error"]["code"])

    def __str__(self) -> str:
        return f"exit {self.code}: {' '.join((self.output + self.words).split())[:600]}"


def _reap(group: int) -> int:
    """Waits for the leader, and for all that it left behind: those would keep the disks mounted."""
    code = os.waitstatus_to_exitcode(os.waitpid(group, 0)[1])
    with suppress(ChildProcessError):
        while True:
            os.waitpid(-group, 0)
    return code


def spawn(argv: Sequence[object], home: Path, on_answer: Callable[[], None] = lambda: None) -> Reply:
    """Runs a program as the ordinary user. Its answer is its first output, or else its end."""
    reading, writing = os.pipe()
    with open(reading, "rb", buffering=0) as output, open(os.memfd_create("words"), "rb") as words:
        streams = [
            (os.POSIX_SPAWN_OPEN, 0, os.devnull, os.O_RDONLY, 0),
            (os.POSIX_SPAWN_DUP2, writing, 1),
            (os.POSIX_SPAWN_DUP2, words.fileno(), 2),
        ]
        texts = [str(each) for each in argv]
        environment = {"PATH": "/usr/bin:/bin", "HOME": str(home)}
        group = os.posix_spawn(texts[0], texts, environment, file_actions=streams, setpgroup=0, resetids=True)
        os.close(writing)
        if not select.select([output], [], [], _PATIENCE_SECONDS)[0]:
            os.killpg(group, signal.SIGKILL)
            _reap(group)
            raise Violation(f"no answer from {texts}")
        on_answer()
        printed, code = output.read(), _reap(group)
        words.seek(0)
        return Reply(code, printed.decode(errors="replace"), words.read().decode(errors="replace"))


def shell(script: str, directory: Path) -> None:
    reply = spawn(["/bin/sh", "-ec", f'cd "$0"\n{script}', directory], directory)
    if reply.code:
        raise OSError(f"cannot set up {directory}: {reply}")


@dataclass
class Product:
    installed: Path
    workspace: Path
    state_root: Path
    home: Path
    wrapper: Sequence[object] = field(default=())
    # To be entered for a run after a restart that is only simulated.
    able_to_run: Callable[[], AbstractContextManager[None]] = nullcontext

    def ysb(self, *words: str, on_answer: Callable[[], None] = lambda: None) -> Reply:
        """Runs a subcommand. What follows `--` is the sandboxed command."""
        own = words.index("--") if "--" in words else len(words)
        options = ["--workspace", self.workspace, "--state-root", self.state_root]
        options += [] if words[0] == "run" else ["--json"]
        os.chdir(self.workspace)
        try:
            argv = [*self.wrapper, self.installed / "bin/ysb", *words[:own], *options, *words[own:]]
            return spawn(argv, self.home, on_answer)
        finally:
            os.chdir("/")

    def must(self, *words: str) -> Reply:
        reply = self.ysb(*words)
        require(reply.code == 0, f"`ysb {' '.join(words[:2])}` failed, {reply}")
        return reply

    def states(self) -> list[str]:
        """Of the transactions, newest first."""
        return [entry["state"] for entry in self.must("log").value]
