"""How each subcommand's cost grows with the workspace. On tmpfs and in CPU time, so no disk blurs it."""

import json
import resource
import tempfile
from pathlib import Path

from .report import Row, milliseconds, time_row
from .workbench import CommandFailed, Workbench

SMALL, LARGE, GROWTH, BYTES_PER_ENTRY = 10_000, 100_000, 12, 200
KERNEL_SOURCES = "linux-source-*.tar.xz"
EDIT_ONE = ["sh", "-c", "echo >> note"]
EDIT_MANY = ["find", ".", "-name", "*[05].c", "-exec", "truncate", "-s", "6", "{}", "+"]


def bushy(number):
    return f"part{number // 1000}/unit{number // 20}"


def flat(_):
    return "all"


def deep(number):
    return f"branch{number // 400}" + "/d" * (number % 400 // 10)


def write_files(root, files, place):
    """Returns the number of entries. Files that are never edited are empty, and so take no page."""
    directories = {root / each for each in set(map(place, range(files)))}
    for directory in directories:
        directory.mkdir(parents=True, exist_ok=True)
    for number in range(files):
        with open(f"{root}/{place(number)}/file{number}.c", "wb", buffering=0) as file:
            file.write(b"" if number % 5 else b"first\nline %d\n" % number)
    return files + len(directories)


def cpu_time(bench, argv):
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    bench.time(argv)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def steps(bench):
    """Each leaves what the next one needs."""
    yield "first run", "run", "--", "true"
    yield "a later run", "run", "--", "true"
    yield "a run with the bridge", "run", "--bridge", "workspace-read", "--", "ysb-bridge", "stat", "."
    yield "a run that changes one file", "run", "--draft", "one", "--", *EDIT_ONE
    yield "a run that changes each *[05].c", "run", "--draft", "many", "--", *EDIT_MANY
    yield "one more run in that draft", "run", "--draft", "many", "--", *EDIT_ONE
    yield "changes --json", "changes", "many", "--json"
    yield "diff", "diff", "many"
    yield "hunks", "hunks", "many"
    yield "merge", "merge", "many"
    yield "commit", "commit", "many", "--json"
    yield "log of that transaction", "log", json.loads(bench.output)["transaction"]
    yield "undo", "undo"
    yield "commit of the one file", "commit", "one"


def survey(bench, files, place):
    """CPU seconds for each step, drafter's peak in bytes, and the number of entries."""
    bench.fresh("state").chmod(0o700)
    workspace = bench.fresh("workspace")
    entries = write_files(workspace, files, place)
    peak = bench.peaks(bench.ysb(workspace, "run", "--", *EDIT_ONE, state=f"weighed-{files}"))["drafter"]
    times = {label: cpu_time(bench, bench.ysb(workspace, *words)) for label, *words in steps(bench)}
    return times, peak * 1024, entries


def growth(on_disk):
    for place in bushy, flat, deep:
        with tempfile.TemporaryDirectory(dir="/dev/shm") as directory:
            bench = Workbench(on_disk.prefix.parent, Path(directory), None)
            (small, low, few), (large, high, many) = (survey(bench, files, place) for files in (SMALL, LARGE))
        each = (high - low) / (many - few)
        heading = f"100,000 files, {place.__name__}: drafter's bytes for each entry"
        yield Row(heading, f"{each:.0f}", target=str(BYTES_PER_ENTRY), missed=each > BYTES_PER_ENTRY)
        for label in large:
            yield time_row(f"  {label}, against 10,000 files", large[label], small[label], GROWTH)


def real_tree(on_disk):
    archive = max(Path("/usr/src").glob(KERNEL_SOURCES), default=None)
    if not archive:
        raise CommandFailed("Debian's linux-source is not installed")
    with tempfile.TemporaryDirectory(dir="/dev/shm") as directory:
        bench = Workbench(on_disk.prefix.parent, Path(directory), None)
        workspace = bench.fresh("workspace")
        bench.time(["tar", "-C", workspace, "--strip-components=1", "-xf", archive])
        yield Row(
            f"{archive.name.removesuffix('.tar.xz')}: entries", f"{sum(1 for _ in workspace.rglob('*')):,}"
        )
        for label, *words in steps(bench):
            yield Row(f"  {label}", milliseconds(cpu_time(bench, bench.ysb(workspace, *words))))
