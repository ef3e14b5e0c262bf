"""Times, groups, ACLs, extended attributes and hard links across commit and undo."""

import errno
import os
import struct

import pytest

LONG_AGO = 1_000_000_000
ACCESS, DEFAULT = "system.posix_acl_access", "system.posix_acl_default"
SAVES = {
    "in-place": "echo new > a",
    "by-rename": "echo new > t; mv t a",
    "large": "seq 400000 > t; mv t a",
}


def acl_for(user):
    """Owner rw, this user rw, group r, mask rw, others r, as the kernel stores it."""
    anyone = 0xFFFFFFFF
    entries = [(1, 6, anyone), (2, 6, user), (4, 4, anyone), (16, 6, anyone), (32, 4, anyone)]
    return struct.pack("<I", 2) + b"".join(struct.pack("<HHI", *entry) for entry in entries)


def set_attribute(path, name, value):
    try:
        os.setxattr(path, name, value)
    except OSError as error:
        if error.errno != errno.EOPNOTSUPP:
            raise
        pytest.skip(f"the temporary directory's file system has no {name}")


def attributes(path):
    return {name: os.getxattr(path, name) for name in os.listxattr(path)}


def now(box):
    """By the file system's clock, which lags behind the system's."""
    (box.root / "clock").touch()
    return (box.root / "clock").stat().st_mtime


def test_only_ignored_files_keep_the_drafts_time(either_box):
    box = either_box
    box.write({".gitignore": "*.o\n!keep.o\nbuild/\n", "sub/.gitignore": "local\n", "edited": "1"})
    ignored, others = (
        ["a.o", "build/out", "sub/local"],
        ["a.c", "keep.o", "local", "edited", "new/a.c", "big"],
    )
    paths = " ".join(ignored + others)
    box.draft(f"mkdir build new; echo 2 | tee {paths}; seq 400000 > big; touch -d @{LONG_AGO} {paths}")
    start = now(box)
    box.commit()
    assert [(box / path).stat().st_mtime for path in ignored] == [LONG_AGO] * len(ignored)
    assert [path for path in others if (box / path).stat().st_mtime < start] == []


def test_times_after_undo(either_box):
    box = either_box
    box.shell(
        f"mkdir d; echo 1 | tee edited deleted d/deleted; touch -d @{LONG_AGO} edited deleted d/deleted"
    )
    box.transact("echo 2 > edited; rm -r deleted d")
    start = now(box)
    box.ysb("undo")
    assert [(box / path).stat().st_mtime for path in ("deleted", "d/deleted")] == [LONG_AGO] * 2
    assert (box / "edited").stat().st_mtime >= start


@pytest.mark.parametrize("save", SAVES)
def test_a_replaced_file_keeps_its_acl_and_attributes(box, save):
    box.write({"a": "old"})
    set_attribute(box / "a", "user.colour", b"green")
    set_attribute(box / "a", ACCESS, acl_for(os.getuid()))
    before = attributes(box / "a")
    box.draft("umask 002;" + SAVES[save])
    for step in "commit", "undo", "redo":
        box.ysb(step)
        assert attributes(box / "a") == before, step


def test_an_acl_that_names_another_user(either_box):
    box = either_box
    box.write({"a": "old", "deleted": "old"})
    for name in "a", "deleted":
        set_attribute(box / name, ACCESS, acl_for(12345))
    box.transact("umask 002; echo new > t; mv t a; rm deleted")
    assert attributes(box / "a") == {ACCESS: acl_for(12345)}
    box.ysb("undo")
    assert attributes(box / "a") == attributes(box / "deleted") == {ACCESS: acl_for(12345)}


def test_a_deleted_tree_returns_with_its_attributes(either_box):
    box = either_box
    box.write({"d/a": "old"})
    for path in box / "d", box / "d/a":
        set_attribute(path, "user.colour", b"green")
    box.transact("rm -r d")
    box.ysb("undo")
    assert attributes(box / "d") == attributes(box / "d/a") == {"user.colour": b"green"}


@pytest.mark.parametrize("save", SAVES)
def test_a_replaced_file_keeps_its_group(either_box, second_group, save):
    box = either_box
    box.write({"a": "old"})
    os.chown(box / "a", -1, second_group)
    box.draft("rm a;" + SAVES[save])
    for step in "commit", "undo", "redo":
        box.ysb(step)
        assert (box / "a").stat().st_gid == second_group, step


def test_new_files_inherit_the_parents_default_acl(either_box):
    box = either_box
    box.write({"d/": ""})
    box.draft("cd d; mkdir e; echo 1 | tee small e/inner; seq 400000 > big")
    set_attribute(box / "d", DEFAULT, acl_for(12345))
    box.commit()
    assert [
        name for name in ("small", "big", "e", "e/inner") if ACCESS not in attributes(box / "d" / name)
    ] == []


def test_other_names_of_a_replaced_file_keep_the_old_content(either_box):
    box = either_box
    box.shell("printf old > a; ln a b; ln a ../outside")
    assert "link" in box.run("printf new > a").stderr
    box.commit()
    assert [box.read(name) for name in ("a", "b", "../outside")] == ["new", "old", "old"]


@pytest.mark.parametrize("script", ["printf new > d/a", "rm d/a", "rm -r d"])
def test_an_undo_copy_does_not_change_through_another_name(box, script):
    box.shell("mkdir d; printf old > d/a; ln d/a b")
    box.transact(script)
    box.write({"b": "edited"})
    box.ysb("undo")
    assert (box.read("d/a"), box.read("b")) == ("old", "edited")


def test_all_names_of_one_file_in_one_commit(either_box):
    either_box.shell("mkdir d; echo old > a; ln a b; ln a c; ln a d/e")
    either_box.round_trip("rm -r a b d; echo 1 > a; echo 2 > t; mv t c")


def test_a_mode_change_does_not_reach_other_names(box):
    box.shell("echo old > a; ln a ../outside")
    box.transact("chmod 777 a")
    assert (box.root / "outside").stat().st_mode & 0o777 == 0o644
