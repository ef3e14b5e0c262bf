"""A directory that the workspace already has can be renamed, as outside."""

import pytest
from support.box import PYTHON

SECRET = "made-up-secret"
GIT = "git -c user.name=A -c user.email=a@example.invalid"
NO_REPLACE, EXCHANGE = 1, 2


def python(statement):
    """Unlike mv, it does not fall back to copying."""
    return f"{PYTHON} -IS -c 'import ctypes, os; {statement}'"


def rename(source, target):
    return python(f'os.rename("{source}", "{target}")')


def renameat2(source, target, flags):
    return python(f'os._exit(ctypes.CDLL(None).renameat2(-100, b"{source}", -100, b"{target}", {flags}))')


@pytest.fixture
def box(box):
    box.write({"d/a": "1", "d/sub/b": "2", "d/empty/": "", "other/c": "3", "vacant/": "", "file": "4"})
    box.shell("ln -s a d/link; chmod 750 d; chmod 755 d/a")
    return box


SCRIPTS = {
    "plain": rename("d", "e"),
    "into another": rename("d/sub/", "other/sub"),
    "over an empty one": rename("d", "vacant"),
    "and back": f"{rename('d', 'e')}; {rename('e', 'd')}; echo 5 > new",
    "after changes": f"echo 5 > d/new; rm d/a; {rename('d', 'e')}; mkdir d",
    "by descriptor": python('os.rename("sub", os.getcwd() + "/e", src_dir_fd=os.open("d", 0))'),
    "no replace": renameat2("d", "e", NO_REPLACE),
    "exchange": renameat2("d", "other", EXCHANGE),
    "exchange with a file": renameat2("file", "d", EXCHANGE),
}


@pytest.mark.parametrize("how", SCRIPTS)
def test_rename(box, how):
    box.round_trip(SCRIPTS[how])


def test_with_read_only_entries_inside(box):
    box.shell("chmod 444 d/sub/b; chmod 555 d/sub")
    box.round_trip(rename("d", "e"))


@pytest.mark.parametrize("script", [rename("d", "other"), rename("d", "file"), rename("d", "d/sub/e")])
def test_a_rename_that_fails_outside_fails_alike_and_changes_nothing(box, script):
    script += " 2>&1 | tail -n 1"
    assert "Errno" in box.shell(script)
    assert box.output(script) == box.shell(script)
    assert box.drafts() == []


def test_git_mv(box):
    box.shell(f"git init -q; git add -A; {GIT} commit -qm first")
    box.transact("git mv d e")
    moved = [f"R  d/{name} -> e/{name}" for name in ("a", "link", "sub/b")]
    assert box.shell("git status --short").splitlines() == moved


def test_a_secret_inside_is_neither_shown_nor_moved_nor_lost(box):
    box.write({"d/sub/.env": SECRET})
    assert box.output(f"{rename('d', 'e')}; ls -A e/sub; test ! -e d") == "b\n"
    assert SECRET not in box.ysb("diff").stdout
    box.commit()
    assert [path for path, entry in box.tree().items() if entry.content == SECRET] == ["d/sub/.env"]
    assert box.read("e/sub/b") == "2" and not (box / "d/a").exists()
