"""Changes in a mount inside the workspace are committed, undone and recovered as any are."""

import itertools
import os
import re

import pytest
from support import systems, trees
from support.interrupt import SWAP, killed_at
from support.lane import Role
from support.processes import wait_until
from test_reads import Reader
from test_writes import begin, finish

FILES = {"a": "old", "b": "old", "d/c": "old", "e/": "", "kind": "old"}
MIXED = "echo new > a; rm -r b d kind; mkdir -p kind n/m; echo 1 > n/m/f; ln -s a l; chmod 700 e"


@pytest.fixture
def volume(box, other_file_system):
    trees.write(other_file_system, FILES)
    box.write({"a": "old", "z": "old", "mnt/": ""})
    box.under = systems.with_submount(other_file_system, box / "mnt")
    return other_file_system


def both(box, volume):
    return box.tree(), trees.snapshot(volume)


def draft_on_both_sides(box):
    box.draft(f"echo new > a; echo new > z; cd mnt; {MIXED}")


def kill_half_way(box, volume):
    before = both(box, volume)
    draft_on_both_sides(box)
    assert killed_at(box, SWAP, 9, "commit")
    assert (box.read("a"), (volume / "a").read_text(), box.read("z")) == ("new\n", "new\n", "old")
    return before


def test_commit_undo_and_redo(box, volume):
    plain = box.root / "plain"
    trees.write(plain, FILES)
    box.shell(MIXED, cwd=plain)
    before = both(box, volume)
    draft_on_both_sides(box)
    box.commit()
    after = both(box, volume)
    assert (sorted(after[0]), box.read("z"), after[1]) == (["a", "mnt", "z"], "new\n", trees.snapshot(plain))
    for step, expected in ("undo", before), ("redo", after):
        box.ysb(step)
        assert both(box, volume) == expected
    box.ysb("maintain", "verify")


def test_a_mount_in_a_mount_and_a_read_only_directory(box, volume):
    inner = box.root / "inner"
    trees.write(inner, {"r/f": "old"})
    box.shell("chmod 555 r", cwd=inner)
    box.under += systems.with_submount(inner, box / "mnt/e")
    box.transact("mv mnt/b mnt/e/b; echo new > mnt/e/r/f; chmod 750 mnt/e")
    assert (sorted(trees.snapshot(inner)), (inner / "r/f").read_text()) == (["b", "r", "r/f"], "new\n")
    assert inner.stat().st_mode & 0o777 == 0o750 and not (volume / "b").exists()
    box.ysb("undo")
    assert (os.listdir(inner), (volume / "b").read_text()) == (["r"], "old")


@pytest.mark.parametrize("call", ["mkdirat", "fsync", SWAP, "unlinkat"])
def test_killed_at_each_phase(box, volume, call):
    before = both(box, volume)
    box.transact("echo new > z; cd mnt; echo new > a; rm b; mkdir n")
    after, kills = both(box, volume), 0
    for count in itertools.count(1):
        undoes = both(box, volume) == after
        if not killed_at(box, call, count, "undo" if undoes else "redo"):
            break
        kills += 1
        box.ysb("maintain", "recover")
        assert both(box, volume) == {"committed": after, "undone": before}[box.states()[0]]
    assert kills >= 3
    box.ysb("maintain", "verify")


@pytest.mark.parametrize("instead", ["nothing", "a copy"])
def test_recovery_waits_for_the_same_mount(box, volume, instead):
    before, mounted = kill_half_way(box, volume), box.under
    copy = box.root / "copy"
    box.shell(f"cp -a {volume} {copy}")
    left = trees.snapshot(volume)
    box.under = systems.with_submount(copy, box / "mnt") if instead == "a copy" else []
    assert "Put the mounts back" in box.ysb("maintain", "recover", code=4).stderr
    assert (box.read("a"), os.listdir(box / "mnt"), trees.snapshot(copy)) == ("old", [], left)
    box.under = mounted
    box.ysb("maintain", "recover")
    assert both(box, volume) == before
    box.commit()


def test_a_mount_that_is_gone_for_good_leaves_its_old_files_in_the_state_root(box, volume):
    before = kill_half_way(box, volume)
    box.under = []
    box.ysb("maintain", "recover", "--keep-current")
    assert box.tree() == before[0]
    copies = [path for path in box.state.glob("transactions/*/*/*.copy") if path.is_file()]
    assert [path.read_text() for path in copies] == ["old"] * 6
    box.transact("touch later")


def test_recovery_is_not_misled_by_a_new_mount(box, other_file_system):
    box.write({"d/": ""})
    before = box.tree()
    box.draft("touch d/1 d/2 d/3 d/4 d/5")
    assert killed_at(box, SWAP, 4, "commit") and os.listdir(box / "d")
    box.ysb("maintain", "recover", under=systems.with_submount(other_file_system, box / "d"), code=4)
    box.ysb("maintain", "recover")
    assert box.tree() == before


def test_another_directory_gets_neither_a_commit_nor_an_undo(box, volume):
    box.transact("rm mnt/b")
    box.draft("touch mnt/new")
    box.under = []
    assert "no longer at mnt" in box.refused("workspace-replaced", "undo")["message"]
    assert box.conflicts("commit") == ["mnt/new"]


@pytest.mark.parametrize(
    "script, point", [("rm -r mnt", "mnt"), ("chmod 555 mnt", "mnt"), ("echo 1 > z", "z"), ("rm z", "z")]
)
def test_a_mount_point_is_refused_by_name(box, volume, script, point):
    trees.write(box.root, {"single": "mounted"})
    box.under += systems.with_submount(box.root / "single", box / "z")
    before = trees.snapshot(volume)
    box.draft(f"echo new > a; {script}")
    error = box.refused("cross-device", "commit", code=1)
    assert error["paths"] == [point] and f"{point} is a mount point" in error["message"]
    box.commit("--except", point)
    assert (box.read("a"), trees.snapshot(volume)) == ("new\n", before)


def test_a_read_only_mount_refuses_the_commit_and_blocks_no_other(box, volume):
    box.under = systems.prepared_by('mount --bind -o ro "$1" "$2"', volume, box / "mnt")
    draft_on_both_sides(box)
    before = both(box, volume)
    assert "changes in mnt" in box.json("commit", code=1)["error"]["message"]
    assert both(box, volume) == before
    box.commit("--except", "mnt")


def test_a_large_commit_flushes_the_mount_too(box):
    volume, log = box.root / "volume", box.root / "flushes"
    trees.write(box.root, {"volume/": "", "project/mnt/": ""})
    box.under = systems.with_submount(volume, box / "mnt")
    box.draft("for n in $(seq 2000); do : > mnt/$n; done")
    box.ysb("commit", under=[*box.under, "strace", "-fy", "--seccomp-bpf", "-o", log, "-e", "trace=syncfs"])
    flushed = re.findall(r"syncfs\(\d+<(.*)/[^/]*>", log.read_text())
    if not flushed:
        pytest.skip("the system has too much unwritten data, or no file system to flush as a whole")
    assert str(box / "mnt") in flushed


def test_the_file_tools_read_and_write_there(box, volume):
    trees.write(volume, {".env": "made-up", "linked": "made-up"})
    (volume / ".env.local").symlink_to("linked")
    reader = Reader(box)
    assert (reader.read("mnt/d/c"), reader.names("mnt")) == (b"old", ["a", "b", "d", "e", "kind"])
    assert reader.read("mnt/.env") == reader.read("mnt/linked") == "hidden"
    drafter = Role(box, "drafter")
    finish(drafter, begin(drafter, "mnt/new/file"), b"written")
    box.commit()
    assert reader.read("mnt/new/file") == (volume / "new/file").read_bytes() == b"written"


def test_a_reader_finds_the_secrets_of_a_later_mount(box):
    trees.write(box.root, {"volume/linked": "made-up", "volume/a": "1", "project/mnt/": ""})
    (box.root / "volume/.env").symlink_to("linked")
    wait = 'timeout 120 sh -c "until [ -e go ]; do sleep .05; done"'
    later = f'(cd "$1"; {wait}; $2; touch done) >/dev/null 2>&1 & :'
    box.under = systems.prepared_by(later, box.root, "mount --bind volume project/mnt")
    reader = Reader(box)
    assert reader.names("mnt") == []
    (box.root / "go").touch()
    wait_until((box.root / "done").exists)
    assert (reader.read("mnt/linked"), reader.read("mnt/a")) == ("hidden", b"1")


def test_a_commit_there_does_not_end_another_run(box, volume):
    box.draft("ln -s b mnt/l; echo new > mnt/a")
    with box.paused(":", "cat mnt/b"):
        assert killed_at(box, SWAP, 2, "commit")
    assert box.output("cat mnt/b") == "old"


@pytest.mark.parametrize("shown", [".", "ycode-sandbox"])
def test_a_mount_that_leads_to_the_state_root_is_refused(box, shown):
    box.write({"mnt/": ""})
    box.draft("touch a")
    box.under = systems.with_submount(box.state_home / shown, box / "mnt")
    assert "through the mount mnt" in box.run("ls -R mnt", code=125).stderr
    assert Reader(box).names("mnt") == "hidden"
