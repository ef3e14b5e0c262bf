"""Real work inside the sandbox and outside: building this project's own fswriter, and installing packages."""

import os
import shutil
from pathlib import Path

from .report import time_row

CHECKOUT = Path(__file__).resolve().parents[2]
NOT_SOURCES = shutil.ignore_patterns(".git", "build", "dist", "native", "node_modules", "docs")


def copy_sources(destination):
    """Called while the checkout can still be read."""
    shutil.copytree(CHECKOUT, destination, ignore=NOT_SOURCES)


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


def npm_install(bench):
    project = bench.tools / "web_project"
    shutil.copytree(project / "cache", bench.directory / "home/.npm")

    def installing(name, start):
        def contender():
            workspace = bench.fresh("workspace")
            for manifest in "package.json", "package-lock.json":
                shutil.copy(project / manifest, workspace)
            bench.fresh("state")
            bench.time(bench.ysb(workspace, "run", "--commit", "--", "touch", f"{workspace}/warm"))
            os.sync()
            npm = ["npm", "install", "--offline", "--no-audit", "--no-fund", "--prefix", workspace]
            seconds = bench.time([*start(workspace), *npm])
            assert (workspace / "node_modules/webpack/package.json").exists()
            return {name: seconds}

        return contender

    inside = installing("inside", lambda workspace: bench.ysb(workspace, "run", "--commit", "--"))
    times = bench.medians(7, inside, installing("outside", lambda _: []))
    yield time_row(
        "offline npm install and its commit, against outside", times["inside"], times["outside"], 1.3
    )
