"""Someone else's edit refuses the whole commit, and only an edit to the draft's own paths does."""

import mmap

import pytest

PROJECT = (
    "mkdir -p d/e; printf 1 > a; printf 2 > d/b; printf 3 > d/e/c; ln -s a link; touch -d 2001-01-01 a old"
)

# What the command does, what someone else does, and the paths that must be named.
CONFLICTS = {
    "edited": ("echo x > a", "echo y >> a", ["a"]),
    "edited-keeping-size-and-time": ("echo x > a", "printf 9 > a; touch -d 2001-01-01 a", ["a"]),
    "saved-by-rename": ("echo x > a", "echo y > t; mv t a", ["a"]),
    "replaced-by-an-older-file": ("echo x > a", "mv old a", ["a"]),
    "deleted-and-made-again": ("echo x > a", "rm a; printf 9 > a", ["a"]),
    "mode-changed": ("echo x > a", "chmod 600 a", ["a"]),
    "deleted": ("echo x > a", "rm a", ["a"]),
    "became-a-directory": ("echo x > a", "rm a; mkdir a", ["a"]),
    "became-a-symlink": ("echo x > a", "ln -sf d/b a", ["a"]),
    "created-too": ("echo x > n", "echo y > n", ["n"]),
    "created-as-a-dangling-link": ("echo x > n", "ln -s nowhere n", ["n"]),
    "file-where-a-directory-goes": ("mkdir n; echo x > n/f", "echo y > n", ["n"]),
    "edited-but-to-be-deleted": ("rm a", "echo y > a", ["a"]),
    "edited-in-a-deleted-tree": ("rm -r d", "echo y > d/e/c", ["d/e/c"]),
    "edited-under-a-remade-directory": ("rm -r d; mkdir d", "echo y > d/e/c", ["d/e/c"]),
    "deleted-directory-gained-an-entry": ("rm -r d", "echo y > d/e/n", ["d/e"]),
    "replaced-directory-gained-an-entry": ("rm -r d; echo x > d", "mkdir d/n", ["d"]),
    "link-retargeted": ("ln -sfn d link", "ln -sfn old link", ["link"]),
    "parent-deleted": ("echo x > d/e/n", "rm -r d/e", ["d/e/n"]),
    "parent-replaced": ("echo x > d/n", "mv d was; mkdir d", ["d/n"]),
    "parent-replaced-by-a-copy": ("echo x > d/b", "mv d was; cp -a was d", ["d/b"]),
    "parent-became-a-symlink": ("echo x > d/b", "mv d ../away; ln -s ../away d", ["d/b"]),
    "several": ("echo x > a; rm d/b; echo x > n", "echo y | tee a d/b n", ["a", "d/b", "n"]),
}


def names(paths, expected):
    """A path may be named through its parent or its child, whichever was seen to change."""
    return any(f"{path}/".startswith(f"{expected}/") or expected.startswith(f"{path}/") for path in paths)


@pytest.mark.parametrize("case", CONFLICTS)
@pytest.mark.parametrize("when", ["during", "after"])
def test_conflict(box, case, when):
    script, edit, expected = CONFLICTS[case]
    box.shell(PROJECT)
    with box.paused(f"{script}; echo x > bystander"):
        box.shell(edit if when == "during" else ":")
    box.shell(edit if when == "after" else ":")
    paths = box.conflicts("commit", "--allow-held")
    assert all(names(paths, each) for each in expected) and "bystander" not in paths, paths
    assert len(box.drafts()) == 1 and "committed" not in box.states()


def test_an_edit_before_the_command_reads_the_file_conflicts_too(box):
    box.write({"a": "1"})
    with box.paused(":", "echo x > a"):
        box.write({"a": "2"})
    assert box.conflicts("commit") == ["a"]


def test_every_conflicting_path_is_named(box):
    files = [f"f{number:03}" for number in range(300)]
    box.write(dict.fromkeys(files, "1"))
    box.draft("for f in *; do echo x > $f; done")
    box.write(dict.fromkeys(files[1:], "2"))
    assert box.conflicts("commit") == files[1:]


def test_edits_to_other_paths_never_conflict(box):
    box.shell(PROJECT)
    with box.paused("echo x > d/b; echo x > d/n; chmod 750 d"):
        box.shell("echo y > a; echo y > d/during; cat d/b")
    box.shell("echo y > d/after; rm -r d/e")
    box.commit()
    assert [box.read(name) for name in ("d/b", "d/n", "a", "d/during", "d/after")] == ["x\n"] * 2 + [
        "y\n"
    ] * 3


def test_an_edit_just_before_the_run_is_no_conflict(box):
    for number in range(15):
        box.write({"a": str(number)})
        box.transact("printf x >> a")
        assert box.read("a") == f"{number}x"


def test_a_file_that_is_open_for_writing(box):
    box.write({"a": "1", "d/b": "2"})
    box.draft("echo x > a; rm -r d")
    with (box / "a").open("a"), (box / "d/b").open("a"):
        assert box.conflicts("commit") == ["a", "d/b"]
    with (box / "a").open() as reader:
        box.commit()
        assert (reader.read(), box.read("a")) == ("1", "x\n")


def test_a_file_that_is_mapped_for_writing(box):
    box.write({"a": "1"})
    with (box / "a").open("r+b") as file:
        mapping = mmap.mmap(file.fileno(), 1)
    with mapping:
        box.draft("echo x > a")
        assert box.conflicts("commit") == ["a"]


def test_a_refused_draft_commits_once_the_way_is_clear(box):
    box.draft("echo x > n; mkdir d; seq 300000 > d/big")
    box.write({"n": "mine"})
    assert box.conflicts("commit") == ["n"]
    (box / "n").unlink()
    box.commit()
    assert (box.read("n"), box.read("d/big")[-7:]) == ("x\n", "300000\n")


def test_commit_flag_reports_a_conflict(box):
    with box.paused("echo x > a", ":", "--commit", code=125):
        box.write({"a": "mine"})
    assert (box.read("a"), len(box.drafts())) == ("mine", 1)


def test_the_second_of_two_drafts_conflicts(box):
    box.write({"a": "1"})
    first, second = box.draft("echo 2 > a"), box.draft("echo 3 > a")
    box.commit(first)
    assert box.conflicts("commit", second) == ["a"]
