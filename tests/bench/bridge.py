"""Reads through the bridge, each on record, against an MCP server that keeps no record."""

import json
import os
import random
import shutil
import time
from statistics import median

from .report import Row, milliseconds, time_row

READS = 1000
# Each prints the seconds that it took to read READS files.
OTHER_CLIENTS = {
    "Node's connectSync()": [
        "node",
        "-e",
        f"""const bridge = require(process.env.YCODE_SANDBOX_BRIDGE).connectSync(), start = performance.now()
        for (let i = 0; i < {READS}; i++) bridge.readFileSync('src/small' + (i % 8))
        console.log((performance.now() - start) / 1000), bridge.close()""",
    ],
    "Python": [
        "python3",
        "-c",
        "import time, ycode_sandbox_bridge as y; bridge = y.connect(); start = time.perf_counter();"
        f"[bridge.read_file(f'src/small{{i % 8}}') for i in range({READS})];"
        "print(time.perf_counter() - start)",
    ],
    "ysb-bridge, a process for each": [
        "bash",
        "-ec",
        f"TIMEFORMAT=%R; time for ((i = 0; i < {READS}; i++)); do "
        "ysb-bridge read src/small$((i % 8)); done >/dev/null",
    ],
}


def flush_time(path):
    """What the journal cannot do without: a record written over zeros, and flushed."""
    samples = []
    with open(path, "wb", buffering=0) as file:
        file.write(bytes(1 << 18))
        os.fsync(file.fileno())
        for number in range(300):
            start = time.perf_counter()
            os.pwrite(file.fileno(), b"x" * 500, number * 500)
            os.fdatasync(file.fileno())
            samples.append(time.perf_counter() - start)
    return median(samples)


def reads(bench):
    workspace = bench.tree("workspace", 1000)
    (workspace / "src").mkdir()
    for number in range(8):
        for kind, size in ("small", 4096), ("large", 2 << 20):
            text = random.Random(number).randbytes(size // 2).hex("\n", 32)[:size]
            (workspace / f"src/{kind}{number}").write_text(text)
    script = shutil.copy(bench.tools / "bridge.js", workspace)
    os.sync()

    def contender(name, argv):
        bench.time(argv)
        return {(name, case): seconds for case, seconds in json.loads(bench.output).items()}

    ours = bench.ysb(workspace, "run", "--bridge", "workspace-read", "--", "node", script)
    times = bench.medians(
        5,
        lambda: contender("ours", ours),
        lambda: contender("theirs", ["node", script, workspace, bench.tools / "peers"]),
        lambda: {"flush": flush_time(bench.directory / "flushed")},
    )
    for label, case, target in (
        ("Bridge: read 4 KiB, against MCP's server-filesystem", "one", 1),
        ("  eight in flight, for each read", "eight", 0.5),
        ("  read 2 MiB", "large", 0.33),
    ):
        yield time_row(label, times["ours", case], times["theirs", case], target)
    for name, argv in OTHER_CLIENTS.items():
        bench.time(bench.ysb(workspace, "run", "--bridge", "workspace-read", "--", *argv))
        yield time_row(f"  4 KiB from {name}", float(bench.output) / READS, times["theirs", "one"])
    yield Row("  the disk's own flush, which each reply waits for", milliseconds(times["flush"]))
