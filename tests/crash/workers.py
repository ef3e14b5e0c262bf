"""Spreads jobs over processes, each with a mount namespace and a tmpfs of its own."""

import multiprocessing
import os
import shutil
import tempfile
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import TypeVar

from tests.crash import namespace

Job = TypeVar("Job")
Result = TypeVar("Result")


@contextmanager
def scratch_tmpfs(path: Path) -> Iterator[Path]:
    namespace.mount("tmpfs", path, "tmpfs", f"mode=0755,uid={os.getuid()},gid={os.getgid()}")
    try:
        yield path
    finally:
        namespace.unmount(path, lazily=True)


def _do(work: Callable[[Job, Path, Path], Result], top: Path, job: Job) -> Result:
    with scratch_tmpfs(top / "scratch") as scratch:
        return work(job, top / "programs", scratch)


def run(
    work: Callable[[Job, Path, Path], Result], jobs: Sequence[Job], programs: dict[str, Path]
) -> Iterator[Result]:
    """Calls work(job, programs, scratch). The programs are copied to where any user can execute them."""
    with tempfile.TemporaryDirectory(prefix="ysb-crash-") as name:
        top = Path(name)
        (top / "scratch").mkdir()
        for copy, original in programs.items():
            shutil.copytree(original, top / "programs" / copy)
        for path in [top, *top.rglob("*")]:
            path.chmod(0o755)
        # Mounts and flushes wait much of the time, so more workers than cores pay.
        count, context = 2 * len(os.sched_getaffinity(0)), multiprocessing.get_context("fork")
        pool = ProcessPoolExecutor(count, context, namespace.enter)
        try:
            yield from pool.map(partial(_do, work, top), jobs)
        finally:
            pool.shutdown(cancel_futures=True)
