"""Projects to measure on, and the means to time a command or weigh its processes."""

import contextlib
import ctypes
import os
import random
import shutil
import time
from collections import defaultdict
from statistics import median

PATH = "/usr/local/bin:/usr/bin:/bin"
FILES_PER_DIRECTORY = 20
PR_SET_CHILD_SUBREAPER = 36


class CommandFailed(Exception):
    pass


def write_tree(root, files, size, seed):
    """Each seed gives the same names other content and another time, so that rsync skips none."""
    generator = random.Random(seed)
    for number in range(files):
        group = number // FILES_PER_DIRECTORY
        path = root / f"part{group // 50}" / f"unit{group}" / f"file{number}.c"
        if number % FILES_PER_DIRECTORY == 0:
            path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(generator.randbytes(size // 2).hex("\n", 32)[:size])
        os.utime(path, (1e9 + seed * 60,) * 2)


def wait_for_descendants():
    with contextlib.suppress(ChildProcessError):
        while True:
            os.wait()


class Workbench:
    def __init__(self, top, directory, most_rounds):
        self.prefix, self.tools, self.directory = top / "prefix", top / "tools", directory
        self.most_rounds = most_rounds
        self.env = {"PATH": PATH, "HOME": str(self.fresh("home"))}
        # Both sandboxes tidy up after they have reported, which must not fall in the other's turn.
        ctypes.CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, ctypes.c_ulong(1))

    def fresh(self, name):
        path = self.directory / name
        if path.exists():
            self.time(["chmod", "-R", "u+rwX", path])
            shutil.rmtree(path)
        path.mkdir()
        return path

    def tree(self, name, files, size=1024, seed=0):
        root = self.fresh(name)
        write_tree(root, files, size, seed)
        return root

    def ysb(self, workspace, subcommand, *arguments, state="state"):
        places = ["--workspace", workspace, "--state-root", self.directory / state]
        return [self.prefix / "bin/ysb", subcommand, *places, *arguments]

    def time(self, argv):
        """Seconds to its exit. Leaves `output`, and `until_quiet`: seconds to the last descendant's exit."""
        argv = [str(word) for word in argv]
        program = shutil.which(argv[0])
        if not program:
            raise CommandFailed(f"{argv[0]} is not installed")
        with open(os.devnull) as nothing, open(os.memfd_create("output"), "r+", errors="replace") as output:
            sources = (nothing, output, output)
            streams = [(os.POSIX_SPAWN_DUP2, each.fileno(), number) for number, each in enumerate(sources)]
            start = time.perf_counter()
            _, status = os.waitpid(os.posix_spawn(program, argv, self.env, file_actions=streams), 0)
            seconds = time.perf_counter() - start
            wait_for_descendants()
            self.until_quiet = time.perf_counter() - start
            output.seek(0)
            self.output = output.read()
        if status:
            raise CommandFailed(f"{' '.join(argv)} failed:\n{self.output[-2000:]}")
        return seconds

    def peaks(self, *commands):
        """The most resident KiB that each of our executables reached in any of the commands."""
        ours = {"ysb", *os.listdir(self.prefix / "libexec/ycode-sandbox")}
        report, peaks = self.directory / "peaks", {}
        for argv in commands:
            self.time([self.tools / "peaks", report, *argv])
            for line in report.read_text().splitlines():
                name, kib = line.rsplit(" ", 1)
                if name in ours:
                    peaks[name] = max(peaks.get(name, 0), int(kib))
        if len(peaks) < 2:
            raise CommandFailed("no role was seen to exit")
        return peaks

    def medians(self, rounds, *contenders):
        """Each contender gives {name: seconds}. They take turns, so that a change of load hits all."""
        samples = defaultdict(list)
        for number in range(min(rounds, self.most_rounds or rounds)):
            for contender in contenders if number % 2 else reversed(contenders):
                for name, seconds in contender().items():
                    samples[name].append(seconds)
        return {name: median(values) for name, values in samples.items()}
