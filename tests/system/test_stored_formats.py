"""Every release opens the state roots that earlier ones stored. fixtures/make.sh says what is in them."""

from pathlib import Path

import pytest
from support import records

FIXTURES = Path(__file__).parent / "fixtures"


@pytest.fixture(params=["format-1"])
def stored(request, box):
    box.shell(f"tar -xpzf '{FIXTURES / request.param}.tar.gz' --warning=no-timestamp", cwd=box.root)
    return box


def adopt(box):
    """Unpacking made another directory, so the history is signed over to that one's identity."""
    scratch = box.root / "scratch"
    box.draft("touch a", "--state-root", scratch)
    (new,) = (path.name for path in (scratch / "drafts").iterdir())
    (old,) = (path.name for path in (box.state / "transactions").iterdir())
    journal = records.file_of(box.state / "journal", "transaction")
    messages = records.read(journal)
    for _, fields in messages:
        fields["info"]["workspace_id"] = new
    records.rewrite(journal, messages)
    for path in list(box.state.glob(f"*/{old}")):
        path.rename(path.with_name(new))


def test_history_is_readable_and_intact(stored):
    assert [entry["state"] for entry in stored.json("maintain", "transactions")] == ["undone", "committed"]
    assert len(stored.json("maintain", "runs")) == 3
    assert [link["event"] for link in stored.json("maintain", "audit")].count("commit") == 2
    stored.ysb("maintain", "verify")


def test_the_draft_is_readable(stored):
    (draft,) = (path.name for path in stored.state.glob("drafts/*/*"))
    assert stored.changes(draft) == {("edited", "update", "file")}
    assert stored.ysb("diff", draft).stdout.endswith("-new\n+drafted\n")


def test_history_can_be_undone_redone_and_added_to(stored):
    adopt(stored)
    stored.ysb("undo")
    assert {path: entry.content for path, entry in stored.tree().items()} == {
        "edited": "old\n",
        "deleted": "old\n",
    }
    stored.ysb("redo", stored.json("log")[0]["id"])
    assert stored.read("undone") == "again\n"
    stored.transact("touch later")
    stored.ysb("maintain", "verify")
