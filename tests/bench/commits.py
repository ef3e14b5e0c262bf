"""What it costs to commit and to undo."""

import os

from .report import memory_row, time_row

KIB = 1024


def copy_in(bench, source, workspace):
    return bench.ysb(workspace, "run", "--allow-read", source, "--", "cp", "-R", f"{source}/.", workspace)


def old_workspace(bench, files, size):
    """Flushed, with a state root that has been used, as a project is between two commands."""
    workspace = bench.tree("workspace", files, size)
    bench.fresh("state")
    bench.time(bench.ysb(workspace, "run", "--commit", "--", "touch", f"{workspace}/warm"))
    os.sync()
    return workspace


def require_equal(bench, expected, workspace):
    bench.time(["diff", "-rq", "--exclude=warm", "--exclude=*~", expected, workspace])


def commit_of(bench, files, rounds):
    size = 8 * KIB
    old, new = bench.tree("old", files, size), bench.tree("new", files, size, seed=1)

    def ours():
        workspace = old_workspace(bench, files, size)
        run = bench.time(copy_in(bench, new, workspace))
        commit = bench.time(bench.ysb(workspace, "commit"))
        require_equal(bench, new, workspace)
        undo = bench.time(bench.ysb(workspace, "undo"))
        require_equal(bench, old, workspace)
        return {"commit": commit, "both": run + commit, "undo": undo}

    def rsync():
        workspace = old_workspace(bench, files, size)
        seconds = bench.time(["rsync", "-a", "--fsync", "--backup", "--delay-updates", f"{new}/", workspace])
        require_equal(bench, new, workspace)
        return {"rsync": seconds}

    def git_apply():
        workspace = old_workspace(bench, files, size)
        seconds = bench.time(["git", "-C", workspace, "apply", "-p2", bench.directory / "patch"])
        require_equal(bench, new, workspace)
        return {"git": seconds}

    bench.time(["sh", "-c", f"cd {bench.directory}; git diff --no-index old new > patch; test $? = 1"])
    return bench.medians(rounds, ours, rsync, git_apply)


def commit_rows(label, times, rsync_target, git_target=None):
    yield time_row(f"{label}, against rsync", times["commit"], times["rsync"], rsync_target)
    yield time_row("  against git apply", times["commit"], times["git"], git_target)
    yield time_row("  with its run, against rsync", times["both"], times["rsync"])
    yield time_row("  undo, against its commit", times["undo"], times["commit"], 1.5)


def ten_thousand_files(bench):
    yield from commit_rows("commit 10,000 files of 8 KiB", commit_of(bench, 10_000, 3), 0.33)


def thousand_files(bench):
    yield from commit_rows("commit 1,000 files of 8 KiB", commit_of(bench, 1000, 11), 0.25, 1.0)
    workspace, new = old_workspace(bench, 1000, 8 * KIB), bench.directory / "new"
    steps = [bench.ysb(workspace, step) for step in ("changes", "diff", "commit", "undo")]
    yield memory_row("  memory", bench.peaks(copy_in(bench, new, workspace), *steps), 8)


def new_large_file(bench):
    source = bench.directory / "source"
    source.write_bytes(os.urandom(256 * KIB**2))

    def writing(name, start, *words):
        def contender():
            workspace = old_workspace(bench, 200, KIB)
            copy = ["dd", f"if={source}", f"of={workspace}/new", "bs=1M", "status=none", *words]
            seconds = bench.time([*start(workspace), *copy])
            bench.time(["cmp", source, workspace / "new"])
            return {name: seconds}

        return contender

    ours = writing(
        "ours", lambda workspace: bench.ysb(workspace, "run", "--commit", "--allow-read", source, "--")
    )
    times = bench.medians(7, ours, writing("outside", lambda _: [], "conv=fsync"))
    yield time_row(
        "run and commit a new 256 MiB file, against dd with fsync", times["ours"], times["outside"], 1.2
    )


def large_file(bench):
    workspace = bench.fresh("workspace")
    large = workspace / "large"
    for verb, word in (("create", "old"), ("replace", "new")):
        bench.time(
            bench.ysb(workspace, "run", "--", "sh", "-c", f"yes {word} | head -c {KIB**3} > '{large}'")
        )
        peaks = bench.peaks(bench.ysb(workspace, "commit"))
        with large.open() as file:
            assert file.read(3) == word and large.stat().st_size == KIB**3
        yield memory_row(f"{verb} a file of 1 GiB, commit", peaks, 32)


def scaling(bench):
    def committing(files):
        new = bench.tree(f"new-{files}", files, 64, seed=1)

        def commit():
            workspace = old_workspace(bench, files, 64)
            bench.time(copy_in(bench, new, workspace))
            seconds = bench.time(bench.ysb(workspace, "commit"))
            require_equal(bench, new, workspace)
            return {files: seconds}

        return commit

    times = bench.medians(1, committing(10_000), committing(100_000))
    # Linear is 10x; the rest is room for caches that no longer hold everything.
    yield time_row("commit 100,000 files, against 10,000", times[100_000], times[10_000], 12)
