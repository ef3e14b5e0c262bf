"""A real C build inside the sandbox and outside: this project's own fswriter."""

import shutil
from pathlib import Path

from .report import time_row

SOURCES = ["Makefile", "mk", "scripts", "common", "fswriter"]


def copy_sources(destination):
    """Called while the checkout can still be read."""
    checkout = Path(__file__).resolve().parents[2]
    destination.mkdir()
    for name in SOURCES:
        (shutil.copytree if (checkout / name).is_dir() else shutil.copy2)(checkout / name, destination / name)


def c_build(bench):
    workspace = shutil.copytree(bench.prefix.parent / "sources", bench.directory / "workspace")
    make = ["make", "-s", "-j2", "-C", workspace, "fswriter"]

    def outside():
        seconds = bench.time(make)
        shutil.rmtree(workspace / "build")
        return {"outside": seconds}

    def inside():
        return {"inside": bench.time(bench.ysb(workspace, "run", "--discard", "--", *make))}

    times = bench.medians(7, inside, outside)
    yield time_row("build fswriter with make -j2, against outside", times["inside"], times["outside"], 1.05)
