"""Every kind of change and of file, through the listing, commit, undo and redo."""

import os
import shlex

import pytest
from support.box import listed

PROJECT = """
    mkdir -p dir/sub empty; echo one > file; echo two > dir/a; echo three > dir/sub/b
    ln -s file link; ln -s dir dirlink
"""

KINDS = {
    "create": "echo new > new; : > blank; mkdir -p x/y/z hollow; echo deep > x/y/f; ln -s file l",
    "update": "echo more >> file; : > dir/a; echo THREE > dir/sub/b",
    "save-by-rename": "echo new > tmp; mv tmp file",
    "delete": "rm file link; rmdir empty",
    "delete-tree": "rm -r dir",
    "delete-everything": "rm -r ./*",
    "modes": "chmod 755 file; chmod 700 dir; chmod 1777 empty",
    "retarget": "ln -sfn dir/a link; ln -s nowhere dangling",
    "rename": "mv file dir/sub/moved",
    "exchange": "mv file t; mv dir/a file; mv t dir/a",
    "move-tree": "mv dir empty/inside",
    "remake-directory": "rm -r dir; mkdir -p dir/sub; echo two > dir/a; echo c > dir/sub/c",
    "file-to-directory": "rm file; mkdir file; echo in > file/in",
    "file-to-symlink": "rm file; ln -s dir/a file",
    "directory-to-file": "rm -r dir; echo flat > dir",
    "directory-to-symlink": "rm -r dir; ln -s empty dir",
    "symlink-to-file": "rm link; echo real > link",
    "symlink-to-directory": "rm dirlink; mkdir dirlink; echo own > dirlink/a",
    "through-symlinks": "echo via > link; echo via > dirlink/new",
    "case": "mv file FILE",
}

MODES = {
    "new-unreadable-file": (":", "echo x > f; chmod 0 f"),
    "new-unreadable-tree": (":", "mkdir -p d/e; echo x > d/e/f; chmod 0 d/e/f d/e d"),
    "new-read-only-tree": (":", "mkdir -p d/e; echo x > d/e/f; chmod -R a-w d"),
    "lock-existing": ("mkdir d; echo x > d/f; echo y > g", "echo z > d/f; chmod 0 d/f d g"),
    "unlock-existing": ("echo x > f; chmod 0 f", "chmod 644 f; echo y >> f"),
    "replace-read-only-file": ("echo x > f; chmod 444 f", "rm -f f; echo y > f; chmod 444 f"),
    "delete-unreadable-file": ("echo x > f; chmod 0 f", "rm -f f"),
    "edit-in-read-only-directory": ("mkdir d; echo x > d/f; chmod 555 d", "echo y > d/f"),
    "add-to-read-only-directory": (
        "mkdir d; echo x > d/f; chmod 555 d",
        "chmod 755 d; rm d/f; mkdir d/e; echo y > d/g; chmod 555 d",
    ),
    "delete-read-only-tree": ("mkdir -p d/e; echo x > d/e/f; chmod -R a-w d", "chmod -R u+w d; rm -r d"),
}

ODD_NAMES = [
    *[
        " ",
        "-rf",
        "a\nb",
        "tab\t",
        'quo"te',
        "back\\slash",
        "*",
        "...",
        "caf\u00e9",
        "cafe\u0301",
        "\U0001f600",
    ],
    *[
        "\x1b[2J",
        "\u202egpj.exe",
        ".wh.file",
        "n" * 255,
        os.fsdecode(b"\xff\xfe"),
        os.fsdecode(b"\xed\xa0\x80"),
    ],
]


@pytest.mark.parametrize("kind", KINDS)
def test_kind_of_change(either_box, kind):
    either_box.shell(PROJECT)
    either_box.round_trip(KINDS[kind])


@pytest.mark.parametrize("case", MODES)
def test_restrictive_modes(either_box, case):
    setup, script = MODES[case]
    either_box.shell(setup)
    either_box.round_trip(script)


def test_read_only_workspace_root(box):
    box.shell("echo x > f; chmod 555 .")
    box.transact("echo y > f")
    assert (box.read("f"), box.workspace.stat().st_mode & 0o777) == ("y\n", 0o555)


def test_odd_names(box):
    box.write({f"{folder}/{name}": "old" for folder in ("edit", "drop") for name in ODD_NAMES})
    body = 'echo new > "edit/$n"; rm "drop/$n"; mkdir "./$n"; ln -s -- "$n" "./$n/$n"'
    box.round_trip(f"for n in {shlex.join(ODD_NAMES)}; do {body}; done")


def test_only_names_that_are_not_utf8_have_base64(box):
    changes = box.report("touch \u00e9 \"$(printf '\\377')\"")["changes"]
    assert {change.get("pathBase64") for change in changes} == {None, "/w=="}


DESCEND = "import os\nfor _ in range({}): {}os.chdir('d')\nopen('leaf', 'w').write('{}')"


@pytest.mark.parametrize("depth", [2100, pytest.param(3000, marks=pytest.mark.soak)])
def test_a_tree_deeper_than_a_path_may_be_long(box, depth):
    box.python(DESCEND.format(depth, "os.mkdir('d'); ", "deep"), "--commit")
    tree = box.tree()
    assert (len(tree), tree["d/" * depth + "leaf"].content) == (depth + 1, "deep")
    box.ysb("undo")
    assert box.tree() == {}


@pytest.mark.soak
def test_editing_and_deleting_a_tree_3000_deep(either_box):
    box, leaf = either_box, "d/" * 3000 + "leaf"
    box.python(DESCEND.format(3000, "os.mkdir('d'); ", "first"), "--commit")
    first = box.tree()
    box.python(DESCEND.format(3000, "", "second"))
    assert box.changes() == {(leaf, "update", "file")}
    assert "+second" in box.ysb("diff").stdout
    box.commit()
    assert box.tree()[leaf].content == "second"
    box.ysb("undo")
    assert len(box.report("rm -r d", "--commit")["changes"]) == 3001
    assert box.tree() == {}
    box.ysb("undo")
    assert box.tree() == first


def test_many_files_with_few_descriptors(box):
    box.write({f"d{number % 50}/f{number}": "old" for number in range(1000)})
    before, few = box.tree(), ["prlimit", "--nofile=256"]
    box.run("for f in d*/*; do printf new > $f; done", "--commit", under=few)
    assert [entry.content for entry in box.tree().values() if entry.kind == "file"] == ["new"] * 1000
    box.ysb("undo", under=few)
    assert box.tree() == before


def test_files_too_large_for_a_digest(either_box):
    either_box.shell("yes | head -c 9000000 > edit; cp edit drop; cp edit same")
    either_box.round_trip(
        "printf X | dd of=edit bs=1 seek=8999990 conv=notrunc status=none;"
        "rm drop; cp same t; mv t same; yes new | head -c 9000000 > new"
    )


def test_sparse_file_stays_sparse(either_box):
    box = either_box
    box.transact("truncate -s 256M holes; echo end >> holes")
    for step in "undo", "redo":
        box.ysb(step)
    status = (box / "holes").stat()
    assert (status.st_size, box.shell("tail -c 4 holes")) == ((256 << 20) + 4, "end\n")
    assert status.st_blocks * 512 < 8 << 20


def test_hard_links_made_by_the_command(either_box):
    either_box.write({"old": "old"})
    either_box.round_trip(
        "echo 1 > a; ln a b; mkdir d; ln a d/c; ln old d/old; seq 300000 > big; ln big d/big"
    )


def test_special_files_are_skipped_with_a_note(box):
    program = (
        "import os, socket; os.mkdir('d'); os.mkfifo('d/pipe'); socket.socket(socket.AF_UNIX).bind('sock')"
    )
    words = box.run(f'mkfifo fifo; python3 -c "{program}"', "--commit").stderr
    assert list(box.tree()) == ["d"]
    assert "skipped" in words.lower()


def test_a_fifo_in_the_workspace_stops_nothing(box):
    box.shell("mkfifo fifo key.pem .gitignore")
    assert listed(box.report("echo 1 > a", "--commit")["changes"]) == {("a", "create", "file")}
    assert box.tree()["fifo"].kind == "special"


def test_setuid_and_setgid_are_dropped(box):
    box.write({"old": "1"})
    box.transact(
        "mkdir d; echo 1 > small; echo 1 > d/inner; seq 300000 > big; chmod 6755 old small big d/inner"
    )
    assert {entry.mode for entry in box.tree().values()} == {0o755}


def test_no_overlay_mark_reaches_the_workspace(box):
    box.write({"d/a": "1", "big": "1"})
    box.transact("rm -r d; mkdir -p d/e n/m; echo 1 > n/m/f; seq 300000 >> big; cp big n/big")
    assert [name for path in box.tree() for name in os.listxattr(box / path) if "overlay" in name] == []
