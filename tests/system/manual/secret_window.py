"""Measures from just before a secret is written to the command's death. `make secret-window`."""

import os
import secrets
import select
import statistics
import time

import pytest
from support.box import PATIENCE
from support.processes import mentioning

TRIALS = 20
FILES_A_DIRECTORY = 20
# Where the secret goes, and how long after the command has started.
CASES = {
    "at the start": ("d0/.env", 0),
    "later": ("d0/.env", 0.5),
    "in a new directory": ("new/sub/.env", 0.5),
}


def window(box, path, delay):
    word = secrets.token_hex(8)
    host = box.start_paused(f": {word}")
    (command,) = set(mentioning(word)) - {host.pid}
    death = os.pidfd_open(command)
    time.sleep(delay)
    began = time.perf_counter()
    box.write({path: "made-up"})
    assert select.select([death], [], [], PATIENCE)[0]
    elapsed = time.perf_counter() - began
    os.close(death)
    assert path in box.finish(host, 125).stderr
    box.shell("rm -rf d0/.env new")
    return elapsed * 1000


@pytest.mark.parametrize("files", [100, 50_000])
def test_window(box, files):
    box.write({f"d{number // FILES_A_DIRECTORY}/f{number}": "" for number in range(files)})
    box.run(":")
    for name, case in CASES.items():
        times = [window(box, *case) for _ in range(TRIALS)]
        print(f"\n{files} files, {name}: median {statistics.median(times):.1f} ms, worst {max(times):.1f} ms")
    print(f"load average {os.getloadavg()[0]:.1f} on {os.cpu_count()} cores")
