"""Measures the product against its speed and memory targets, and exits 1 if one is missed."""

import argparse
import os
import platform
import pwd
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from . import bridge, builds, commits, copies, drafts, history, network, page, runs, streams, warm, wide
from .report import HEADING, Row
from .workbench import CommandFailed, Workbench

SECTIONS = {
    "Entering the sandbox": {
        "run": runs.small_project,
        "run-large": runs.large_project,
        "node": warm.from_node,
        "copy": copies.kept_copy,
        "no-namespaces": copies.without_namespaces,
    },
    "Work inside": {
        "git-status": warm.git_status,
        "build": builds.c_build,
        "npm-install": builds.npm_install,
        "stdout": streams.through_stdout,
        "bridge": bridge.reads,
        "network": network.through_proxy,
    },
    "Drafts and review": {
        "drafts": drafts.in_a_large_draft,
        "diff": drafts.diff,
        "centre": warm.centre,
        "mcp": warm.through_mcp,
    },
    "Commits": {
        "commit": commits.thousand_files,
        "new-file": commits.new_large_file,
        "large-file": commits.large_file,
        "history": history.long_history,
        "commit-many": commits.ten_thousand_files,
        "scaling": commits.scaling,
    },
    "Large trees, in CPU time": {"wide": wide.growth, "real-tree": wide.real_tree},
}
BENCHMARKS = {name: (title, measure) for title, group in SECTIONS.items() for name, measure in group.items()}


def parse_options():
    parser = argparse.ArgumentParser(prog="python3 -m tests.bench", description=__doc__)
    parser.add_argument("prefix", type=Path, help="an installed tree")
    parser.add_argument("tools", type=Path, help="the directory of the benchmark's own programs")
    parser.add_argument("names", nargs="*", metavar="NAME", help=f"any of: {' '.join(BENCHMARKS)}")
    parser.add_argument("--rounds", type=int, help="at most this many rounds of each measurement")
    parser.add_argument("--directory", default="/var/tmp", help="on the disk to measure (default: /var/tmp)")
    parser.add_argument("--publish", action="store_true", help="put the figures in docs/performance.md")
    options = parser.parse_intermixed_args()
    for name in set(options.names) - set(BENCHMARKS):
        parser.error(f"there is no benchmark {name}")
    if options.rounds is not None and options.rounds < 1:
        parser.error("--rounds must be at least 1")
    if options.publish and (options.names or options.rounds):
        parser.error("--publish takes a whole run")
    return options


def leave_root(top):
    """Root skips permission checks, and so measures other paths than a user takes."""
    nobody = pwd.getpwnam("nobody")
    subprocess.run(["chown", "-hR", f"{nobody.pw_uid}:{nobody.pw_gid}", top], check=True)
    os.setgroups([])
    os.setgid(nobody.pw_gid)
    os.setuid(nobody.pw_uid)


def describe_machine(top):
    volume = subprocess.check_output(["df", "--output=fstype", top], text=True).split()[-1]
    processor = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())[1]
    peer = subprocess.check_output(["bwrap", "--version"], text=True).strip()
    return f"{processor}, {os.cpu_count()} cores, Linux {platform.release()}, {volume}, {peer}."


def publish(documents, machine, sections):
    """After each benchmark, so that an interrupted run leaves what it has measured."""
    documents[0].seek(0)
    rows = [row for section in sections.values() for row in section]
    texts = page.with_figures(documents[0].read(), machine, sections), page.chart(rows)
    for file, text in zip(documents, texts, strict=True):
        file.truncate(0)
        file.write(text)
        file.flush()


def measure(top, options, documents):
    machine, sections = describe_machine(top), {}
    print(f"{machine} Load {os.getloadavg()[0]:.1f}.\nTimes are medians of alternating rounds.\n\n{HEADING}")
    for name in options.names or BENCHMARKS:
        title, benchmark = BENCHMARKS[name]
        rows = sections.setdefault(title, [])
        with tempfile.TemporaryDirectory(dir=top) as directory:
            try:
                for row in benchmark(Workbench(top, Path(directory), options.rounds)):
                    print(row, flush=True)
                    rows.append(row)
            except CommandFailed as failure:
                print(failure, flush=True)
                rows.append(Row(name, "failed", target="a result", missed=True))
        if documents:
            publish(documents, machine, sections)
    return int(any(row.missed for rows in sections.values() for row in rows))


def open_documents():
    """While they can still be written."""
    return [(builds.CHECKOUT / f"docs/performance.{kind}").open("a+") for kind in ("md", "svg")]


def main():
    options = parse_options()
    documents = open_documents() if options.publish else None
    with tempfile.TemporaryDirectory(prefix="ysb-bench-", dir=options.directory) as directory:
        top = Path(directory).resolve()
        shutil.copytree(options.prefix, top / "prefix")
        shutil.copytree(options.tools, top / "tools", symlinks=True)
        builds.copy_sources(top / "sources")
        os.chdir(top)
        if os.geteuid() == 0:
            leave_root(top)
        return measure(top, options, documents)


sys.exit(main())
