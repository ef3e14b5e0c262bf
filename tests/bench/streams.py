"""What it costs to pass bytes through a run."""

from .report import time_row

GIB = 1024**3


def through_stdout(bench):
    workspace = bench.tree("workspace", 200)
    source = ["dd", "if=/dev/zero", "bs=64K", f"count={GIB // 65536}", "status=none"]

    def piped(name, argv):
        def contender():
            seconds = bench.time(["sh", "-c", '"$@" | wc -c', "-", *argv])
            assert int(bench.output) == GIB
            return {name: seconds}

        return contender

    times = bench.medians(9, piped("ours", bench.ysb(workspace, "run", "--", *source)), piped("pipe", source))
    yield time_row("1 GiB through stdout, against a plain pipe", times["ours"], times["pipe"], 1.2)
