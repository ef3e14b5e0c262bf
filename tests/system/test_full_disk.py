"""A real full disk, on a small loop device, under the workspace or the state root."""

import contextlib
import os
import shutil
import subprocess

import pytest
from support import trees

pytestmark = pytest.mark.root

BLOCK = 1024
CHANGE = "for f in f*; do yes new | head -c 9000 > $f; done; rm -r d; mkdir n; seq 20000 > n/big"


@pytest.fixture
def disk(box):
    if not shutil.which("mkfs.ext4"):
        pytest.skip("needs mkfs.ext4")
    image, place = box.root / "image", box.root / "disk"
    place.mkdir()
    subprocess.run(
        ["mkfs.ext4", "-qF", "-m0", f"-b{BLOCK}", "-I256", image, "8M"], check=True, capture_output=True
    )
    mount = subprocess.run(["mount", "-o", "loop", image, place], capture_output=True, text=True, check=False)
    if mount.returncode:
        pytest.skip(f"cannot mount a loop device: {mount.stderr.strip()}")
    yield place
    subprocess.run(["umount", "--lazy", place], check=True)


@pytest.fixture(params=["workspace", "state-root", "both"])
def project(request, box, disk):
    if request.param != "state-root":
        box.workspace = disk / "project"
    if request.param != "workspace":
        box.state_home = disk / "state"
    box.write({"d/a": "old", **{f"f{number}": "old\n" * 2000 for number in range(6)}})
    return box


@contextlib.contextmanager
def full(disk, spare):
    with (disk / "filler").open("wb", buffering=0) as filler:
        for size in 1 << 20, 1 << 15, BLOCK:
            with contextlib.suppress(OSError):
                while True:
                    os.posix_fallocate(filler.fileno(), os.fstat(filler.fileno()).st_size, size)
        filler.truncate(max(os.fstat(filler.fileno()).st_size - spare, 0))
        os.fsync(filler.fileno())
    yield
    (disk / "filler").unlink()


def succeed_with_more_and_more_room(box, disk, step, after):
    """Gives the number of attempts that failed. One that does not say `recovery-required` left no trace."""
    before, state = box.tree(), {"undo": "undone"}.get(step, "committed")
    for failures, blocks in enumerate([0, 1, 2, 3, 4, 6, 8, 12, 16, 24, 32, 64, 96, 128, 192, 256, 2048]):
        with full(disk, blocks * BLOCK):
            error = box.json(step, code=None).get("error")
            if error:
                assert error["code"] in ("no-space", "recovery-required") and "space" in error["message"]
                assert error["code"] == "recovery-required" or box.tree() == before, (blocks, error)
        if error:
            box.ysb("maintain", "recover")
        box.ysb("maintain", "verify")
        done = box.states()[:1] == [state]
        assert box.tree() == (after if done else before), (blocks, error)
        assert done or error
        if done:
            return failures
    raise AssertionError(f"{step} never succeeded")


def test_commit_undo_and_redo(project, disk):
    box, before = project, project.tree()
    box.shell(f"cp -a . {box.root}/plain; cd {box.root}/plain; {CHANGE}")
    after = trees.snapshot(box.root / "plain")
    box.draft(CHANGE)
    assert succeed_with_more_and_more_room(box, disk, "commit", after) > 0
    succeed_with_more_and_more_room(box, disk, "undo", before)
    succeed_with_more_and_more_room(box, disk, "redo", after)


def test_a_run_on_a_full_state_root(box, disk):
    box.state_home = disk / "state"
    box.transact("echo 1 > a")
    with full(disk, 0):
        result = box.run("echo ran; echo 2 > a", "--commit", code=125)
        assert "space" in result.stderr and not result.stdout
        assert box.states() == ["committed"]
    box.transact("echo 3 >> a")
    assert box.read("a") == "1\n3\n"


def test_a_command_that_fills_the_state_root(box, disk):
    box.state_home = disk / "state"
    result = box.run("yes > endless", "--commit", code=None)
    assert result.returncode != 0 and "space" in result.stderr and box.tree() == {}
    for draft in box.drafts():
        box.ysb("discard", draft)
    box.transact("seq 100000 > a")
    box.ysb("maintain", "verify")
