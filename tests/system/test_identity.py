"""A workspace is its directory, not its path."""

import pytest

REPLACEMENTS = {
    "copy": "mv project original; cp -a original project",
    "same-files": "mv project original; mkdir project; mv original/* project",
    "reused-inode": "cp -a project/. spare; rm -r project; cp -a spare project",
}


@pytest.mark.parametrize("case", REPLACEMENTS)
def test_another_directory_at_the_path_gets_nothing(box, case):
    box.write({"a": "1"})
    undone, transaction = box.transact("echo 1 > c"), box.transact("echo 2 > a")
    box.ysb("undo", undone)
    draft = box.draft("echo 1 > b")
    box.shell(REPLACEMENTS[case], cwd=box.root)
    for arguments in ("commit", draft), ("undo", transaction), ("redo", undone):
        box.refused("workspace-replaced", *arguments)
    box.refused("workspace-replaced", "maintain", "restore", transaction, "--workspace", box.workspace)
    assert box.drafts() == []


def test_replaced_during_the_run(box):
    with box.paused("echo 1 > a", ":", "--commit", code=125):
        box.shell("mv project original; mkdir project", cwd=box.root)
    assert box.tree() == {}


def test_a_draft_does_not_go_to_another_workspace(box):
    draft = box.draft("echo 1 > a")
    box.workspace = box.root / "other"
    box.workspace.mkdir()
    box.refused("workspace-replaced", "commit", draft)


def test_a_moved_workspace_keeps_its_drafts_and_history(box):
    box.transact("echo 1 > a")
    box.draft("echo 2 > b")
    box.workspace = box.workspace.rename(box.root / "moved")
    box.ysb("undo")
    box.commit()
    assert list(box.tree()) == ["b"]


def test_a_symlink_leads_to_the_same_workspace(box):
    (box.root / "alias").symlink_to("project")
    box.draft("echo 1 > a", "--workspace", box.root / "alias")
    box.commit()
    assert box.read("a") == "1\n"
    box.ysb("undo", "--workspace", "../alias/")
    assert box.tree() == {}
