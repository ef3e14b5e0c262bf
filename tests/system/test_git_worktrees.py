"""A linked worktree's or a submodule's repository is a second root."""

import fcntl
import os
import subprocess

import pytest
from support import systems, trees
from support.interrupt import SWAP, killed_at, tracer
from support.repositories import FIRST_COMMIT, TOKEN, fsck, introduce, paths, subjects

COMMIT = "echo 1 >> d/f; git commit -qam inside"


@pytest.fixture
def side(box):
    introduce(box).shell(f"{FIRST_COMMIT}; git worktree add -q -b side ../side")
    box.main, box.workspace = box.workspace, box.root / "side"
    return box


def test_both_roots_are_one_transaction(side):
    before = trees.snapshot(side.main)
    assert paths(side.report(COMMIT)) >= {"d/f", ".git/refs/heads/side", ".git/worktrees/side/index"}
    assert trees.snapshot(side.main) == before
    side.commit()
    assert subjects(side) == ["inside", "first"] and side.shell("git status -s") == ""
    side.ysb("undo")
    assert subjects(side) == ["first"] and side.shell("git status -s") == ""
    fsck(side)


def test_a_conflict_in_the_repository_refuses_the_files_too(side):
    side.draft(COMMIT)
    side.shell("git commit -q --allow-empty -m mine")
    assert ".git/refs/heads/side" in side.conflicts("commit")


def test_the_rules_hold_in_the_second_root(side):
    side.shell(f"git remote add o https://{TOKEN}@x.invalid/r; echo private > ../project/mine")
    script = f"! grep -r {TOKEN} ../project; test ! -e ../project/mine; touch ../project/.git/hooks/new"
    assert paths(side.report(script), held=True) == {".git/hooks/new"}
    side.refused("held", "commit")


def test_a_policy_can_hide_the_second_root(side):
    for hidden in ".git", str(side.main):
        side.set_policy({"filesystem": {"denyRead": [hidden]}})
        side.run("test ! -e ../project/.git/HEAD")


@pytest.mark.parametrize(
    "forgery",
    [
        "echo 'gitdir: ../project/.git' > .git",
        "echo 'gitdir: ../project/.git/worktrees/side' > .git",
        "mkdir own; echo 'gitdir: own' > .git; echo $PWD/.git > own/gitdir; "
        "echo ../../project/.git > own/commondir",
        "mkdir ../own; echo 'gitdir: ../own' > .git; echo $PWD/.git > ../own/gitdir; "
        "echo ../project/.git > ../own/commondir",
    ],
)
def test_a_repository_that_does_not_point_back_is_left_out(side, forgery):
    side.workspace = side.root / "stranger"
    side.workspace.mkdir()
    side.shell(forgery)
    report = side.report("test -e ../project/.git/HEAD", code=1)
    assert ("does not point back" in str(report["notes"])) == ("mkdir own" not in forgery)


def test_a_replaced_repository_gets_nothing(side):
    side.draft(COMMIT)
    side.shell("cd ..; mv project old; cp -a old project")
    side.refused("workspace-replaced", "commit")
    side.shell("cd ..; mv project copy; mv old project")
    side.commit()
    side.shell("cd ..; mv project old; cp -a old project")
    side.refused("workspace-replaced", "undo")


def test_commits_from_two_worktrees_wait_for_each_other(side):
    side.draft(COMMIT)
    lock = os.open(side.main / ".git", os.O_RDONLY)
    fcntl.flock(lock, fcntl.LOCK_EX)
    process = side.start("commit")
    with pytest.raises(subprocess.TimeoutExpired):
        process.wait(0.5)
    os.close(lock)
    side.finish(process)


def test_a_run_may_replace_the_git_file(side):
    before = side.tree()
    assert ".git" in paths(side.report("rm .git; git init -q"), held=True)
    side.commit("--allow-held")
    assert (side / ".git/objects").is_dir()
    side.ysb("undo")
    assert side.tree() == before
    fsck(side, side.main)


def test_a_run_cannot_cut_the_way_back(side):
    side.draft("echo /elsewhere/.git > ../project/.git/worktrees/side/gitdir")
    side.refused("denied", "commit", "--allow-held")


def test_a_worktree_that_a_run_cannot_see_is_not_pruned(side):
    side.workspace = side.main
    side.shell("git worktree add -q ../gone; rm -r ../gone")
    report = side.report("git worktree prune", "--commit", "--allow-held")
    assert ".git/worktrees/side" in report["notes"][0]
    assert os.listdir(side / ".git/worktrees") == ["side"]


def test_a_bare_repository_shows_nothing_of_its_other_worktrees(box):
    introduce(box).shell(f"{FIRST_COMMIT}; git clone -q --bare . ../bare")
    box.shell(
        f"git worktree add -q a; git worktree add -q b; echo {TOKEN} | tee .env b/.env b/notes",
        box.root / "bare",
    )
    box.workspace = box.root / "bare/a"
    report = box.report(f"! grep -r {TOKEN} ..; {COMMIT}", "--commit")
    assert paths(report, hidden=True) == set() and subjects(box) == ["inside", "first"]


@pytest.mark.parametrize("namespaces", [True, False])
def test_the_copy_back_end_has_the_second_root_too(side, namespaces):
    side.shell(f"mkdir mounted; git remote add o https://{TOKEN}@x.invalid/r")
    side.under = (
        systems.with_submount(side / "mounted", side / "mounted")
        if namespaces
        else systems.WITHOUT_NAMESPACES
    )
    for _ in range(2):
        assert side.output("git status -s; git branch --show-current; git remote get-url o") == (
            "side\nhttps://x.invalid/r\n"
        )
    assert (
        side.report(f"git clean -fdxq -e mounted; git add -A; {COMMIT}", "--commit")["isolation"]["view"]
        == "copy"
    )
    assert subjects(side) == ["inside", "first"] and side.shell("git status -s; git ls-files") == "d/f\n"
    fsck(side)


def test_the_repository_may_be_on_another_file_system(box, other_file_system):
    introduce(box).shell(f"{FIRST_COMMIT}; git worktree add -q -b side {box.root}/side", other_file_system)
    box.workspace = box.root / "side"
    box.transact(COMMIT)
    assert subjects(box) == ["inside", "first"]
    box.ysb("undo")
    assert subjects(box) == ["first"]
    fsck(box)
    assert box.shell(f"find . {other_file_system} -name '.ycode-sandbox-*'") == ""


@pytest.mark.parametrize("far", [False, True])
def test_a_killed_commit_is_rolled_back_in_both_roots(side, far, request):
    if far:
        side.state_home = request.getfixturevalue("other_file_system")
    before = side.tree(), trees.snapshot(side.main)
    side.draft(COMMIT)
    assert killed_at(side, SWAP, 6, "commit")
    assert trees.snapshot(side.main) != before[1]
    side.ysb("maintain", "recover")
    assert (side.tree(), trees.snapshot(side.main)) == before
    side.commit()
    assert subjects(side) == ["inside", "first"]


def test_where_no_rename_may_leave_its_directory(side):
    """As under Landlock's first ABI."""
    side.shell("git branch gone; git branch a/old")
    script = f"{COMMIT}; git branch -D gone a/old; git branch a/new"
    side.run(script, under=tracer(side, "renameat2", "1+", "error=EXDEV"))
    assert "EXDEV" in (side.root / "strace.log").read_text()
    side.commit()
    assert side.shell("git branch --format='%(refname:short)'").split() == ["a/new", "main", "side"]
    assert subjects(side) == ["inside", "first"]
