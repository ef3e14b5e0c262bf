"""The installed `ysb.exe`, driven from outside Wine."""

import os
import subprocess
import tempfile
from collections.abc import Callable
from pathlib import Path

from tests.crash.product import Product, Reply, Violation

_PATIENCE_SECONDS = 240


def windows_path(path: Path) -> str:
    return "Z:" + str(path).replace("/", "\\")


def wine(program: Path, *words: str, home: Path, directory: Path) -> Reply:
    # Wine gives a program WINEHOME as HOME.
    environment = {**os.environ, "WINEHOME": windows_path(home)}
    with tempfile.TemporaryFile() as output, tempfile.TemporaryFile() as errors:
        try:
            code = subprocess.call(
                ["wine", program, *words],
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=errors,
                cwd=directory,
                env=environment,
                timeout=_PATIENCE_SECONDS,
            )
        except subprocess.TimeoutExpired:
            raise Violation(f"no answer from {words}") from None
        output.seek(0)
        errors.seek(0)
        return Reply(code, output.read().decode(errors="replace"), errors.read().decode(errors="replace"))


class WineProduct(Product):
    def ysb(self, *words: str, on_answer: Callable[[], None] = lambda: None) -> Reply:
        own = words.index("--") if "--" in words else len(words)
        options = ["--workspace", windows_path(self.workspace), "--state-root", windows_path(self.state_root)]
        options += [] if words[0] == "run" else ["--json"]
        program = self.installed / "bin/ysb.exe"
        return wine(program, *words[:own], *options, *words[own:], home=self.home, directory=self.workspace)
