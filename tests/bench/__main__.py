"""Measures the product against its speed and memory targets, and exits 1 if one is missed."""

import argparse
import os
import platform
import pwd
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from . import builds, commits, history, runs
from .report import HEADING
from .workbench import CommandFailed, Workbench

BENCHMARKS = {
    "run": runs.small_project,
    "run-large": runs.large_project,
    "build": builds.c_build,
    "commit": commits.against_rsync,
    "large-file": commits.large_file,
    "scaling": commits.scaling,
    "history": history.long_history,
}


def parse_options():
    parser = argparse.ArgumentParser(prog="python3 -m tests.bench", description=__doc__)
    parser.add_argument("prefix", type=Path, help="an installed tree")
    parser.add_argument("tools", type=Path, help="the directory of the benchmark's own programs")
    parser.add_argument("names", nargs="*", metavar="NAME", help=f"any of: {' '.join(BENCHMARKS)}")
    parser.add_argument("--rounds", type=int, help="at most this many rounds of each measurement")
    parser.add_argument("--directory", default="/var/tmp", help="on the disk to measure (default: /var/tmp)")
    options = parser.parse_intermixed_args()
    for name in set(options.names) - set(BENCHMARKS):
        parser.error(f"there is no benchmark {name}")
    if options.rounds is not None and options.rounds < 1:
        parser.error("--rounds must be at least 1")
    return options


def leave_root(top):
    """Root skips permission checks, and so measures other paths than a user takes."""
    nobody = pwd.getpwnam("nobody")
    subprocess.run(["chown", "-R", f"{nobody.pw_uid}:{nobody.pw_gid}", top], check=True)
    os.setgroups([])
    os.setgid(nobody.pw_gid)
    os.setuid(nobody.pw_uid)


def measure(top, options):
    volume = subprocess.check_output(["df", "--output=fstype", top], text=True).split()[-1]
    print(f"Linux {platform.release()}, {os.cpu_count()} cores, {volume}, load {os.getloadavg()[0]:.1f}")
    print(f"Times are medians of alternating rounds.\n\n{HEADING}")
    missed = False
    for name in options.names or BENCHMARKS:
        with tempfile.TemporaryDirectory(dir=top) as directory:
            for row in BENCHMARKS[name](Workbench(top, Path(directory), options.rounds)):
                print(row, flush=True)
                missed |= row.missed
    return int(missed)


def main():
    options = parse_options()
    with tempfile.TemporaryDirectory(prefix="ysb-bench-", dir=options.directory) as directory:
        top = Path(directory).resolve()
        shutil.copytree(options.prefix, top / "prefix")
        shutil.copytree(options.tools, top / "tools")
        builds.copy_sources(top / "sources")
        os.chdir(top)
        if os.geteuid() == 0:
            leave_root(top)
        try:
            return measure(top, options)
        except CommandFailed as failure:
            return str(failure)


sys.exit(main())
