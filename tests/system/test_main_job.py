"""Run a command, review its changes, commit them and undo them."""

import os

import pytest
from support.box import listed


def test_build_review_commit_undo(box):
    box.write({"Makefile": "out/a: a.in\n\tmkdir out; tr a-z A-Z < a.in > $@\n", "a.in": "hello\n"})
    before = box.tree()
    assert "ysb commit" in box.ysb("run", "--", "make").stderr
    assert box.tree() == before
    assert "out/a" in box.ysb("changes").stdout
    assert "+HELLO\n" in box.ysb("diff").stdout
    transaction = box.commit()
    assert box.read("out/a") == "HELLO\n"
    assert box.drafts() == []
    assert transaction in box.ysb("log").stdout
    box.ysb("undo")
    assert box.tree() == before
    assert box.states() == ["undone"]


def test_workspace_is_untouched_while_the_command_runs(box):
    box.write({"kept": "1", "dir/gone": "2", ".env": "3"})
    before, stamp = box.tree(), box.workspace.stat().st_ctime_ns
    with box.paused("echo x > kept; rm -r dir; echo y > new"):
        assert box.tree() == before
    assert box.workspace.stat().st_ctime_ns == stamp


@pytest.mark.parametrize(
    "script",
    ["cat a", "printf same > a", "touch a", "cp a b; mv b a", "mkdir d; rmdir d", "chmod 600 a; chmod 644 a"],
)
def test_no_change_leaves_no_draft(box, script):
    box.write({"a": "same"})
    report = box.report(script)
    assert (report["draft"], report["changes"], box.drafts()) == (None, [], [])


def test_commit_flag_commits_a_success(box):
    report = box.report("echo 1 > a", "--commit")
    assert box.read("a") == "1\n"
    assert listed(report["changes"]) == {("a", "create", "file")}
    assert [entry["id"] for entry in box.json("log")] == [report["transaction"]]


def test_commit_flag_keeps_a_failure_for_review(box):
    report = box.report("echo 1 > a; exit 7", "--commit", code=7)
    assert (box.tree(), report["transaction"], box.drafts()) == ({}, None, [report["draft"]])


def test_discard_flag(box):
    box.run("echo 1 > a", "--discard")
    assert (box.tree(), box.drafts()) == ({}, [])


def test_discard_frees_the_content(box):
    draft = box.draft("mkdir -p d/e; echo 1 > d/e/distinctive; chmod 0 d/e d")
    box.ysb("discard")
    assert (box.tree(), box.drafts()) == ({}, [])
    assert box.shell("find . -name distinctive", cwd=box.state) == ""
    box.refused("no-draft", "commit", draft, code=1)


def test_each_run_has_its_own_draft(box):
    first, second = box.draft("echo 1 > a"), box.draft("test ! -e a; echo 2 > b")
    assert sorted(box.drafts()) == sorted([first, second])
    box.commit(second)
    assert (list(box.tree()), box.drafts()) == (["b"], [first])


def test_a_run_sees_edits_made_since_the_last(box):
    box.write({"d/a": "1"})
    assert box.output("cat d/*") == "1"
    box.write({"d/a": "2", "d/b": "3"})
    assert box.output("cat d/*") == "23"


def test_arguments_are_passed_untouched(box):
    words = ["", "a b", "$HOME", "*", "--json", "--", "\n", os.fsdecode(b"\xff"), "x" * 100_000]
    assert box.ysb("run", "--", "printf", "%s|", *words).stdout == "|".join(words) + "|"


def test_identity_directory_and_umask_are_the_callers(box):
    box.write({"sub/": ""})
    shown = box.output("id -u; id -g; pwd; umask", "--workspace", box.workspace, cwd=box / "sub", umask=0o027)
    assert shown.split() == [str(os.getuid()), str(os.getgid()), str(box / "sub"), "0027"]


def test_workspace_is_the_enclosing_work_tree(box):
    box.shell("git init -q; mkdir sub")
    assert listed(box.report("echo 1 > a", cwd=box / "sub")["changes"]) == {("sub/a", "create", "file")}


def test_a_work_tree_that_is_home_is_passed_over(box):
    box.shell("git init -q; mkdir sub", cwd=box.home)
    assert listed(box.report("echo 1 > a", cwd=box.home / "sub")["changes"]) == {("a", "create", "file")}


def test_default_state_root_is_private_and_in_home(box):
    box.variables["XDG_STATE_HOME"] = ""
    box.draft("echo 1 > a")
    assert (box.home / ".local/state/ycode-sandbox").stat().st_mode & 0o777 == 0o700


def test_state_root_flag(box):
    flag = ["--state-root", box.root / "elsewhere"]
    draft = box.draft("echo 1 > a", *flag)
    assert box.drafts() == []
    assert [each["id"] for each in box.json("drafts", *flag)] == [draft]


def test_places_with_overlay_punctuation(box):
    box.workspace = box.workspace.rename(box.root / "a,b:c\\d e")
    box.state_home = box.root / "f,g:h\\i j"
    box.write({"a": "1", ".env": "2"})
    box.transact("test ! -e .env; printf 3 >> a")
    assert box.read("a") == "13"


def test_a_summary_never_folds_deletions_or_held_paths_away(box):
    box.write({"zz-precious": "1"})
    words = box.run("mkdir bulk; (cd bulk; seq 500 | xargs touch); rm zz-precious; touch .envrc").stderr
    assert "zz-precious" in words and ".envrc" in words
    assert len(words.splitlines()) < 100
