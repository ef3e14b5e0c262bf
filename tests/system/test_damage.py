"""A torn journal tail is dropped. Other damage, or a newer format, is refused by name and kept."""

import pytest
from support import records, trees

TEARS = {
    "part-of-a-length": lambda record: record[:2],
    "half-a-record": lambda record: record[: len(record) // 2],
    "all-but-a-byte": lambda record: record[:-1],
    "zeros": lambda record: bytes(len(record)),
}


@pytest.fixture
def history(box):
    box.write({"a": "zero"})
    box.transact("printf one > a")
    box.transact("printf two > a")
    return box


def journal(box, name):
    return records.file_of(box.state / "journal", name)


def stored(box):
    return [trees.snapshot(box.state / area) for area in ("journal", "transactions", "drafts")]


def assert_verify_names(box, name):
    result = box.ysb("maintain", "verify", code=1)
    assert name in result.stdout + result.stderr


@pytest.mark.parametrize("tear", TEARS)
@pytest.mark.parametrize("name", ["transaction", "audit_entry"])
def test_a_torn_tail_is_dropped(history, name, tear):
    box, path = history, journal(history, name)
    data, count = path.read_bytes(), len(records.read(path))
    start, end = list(records.spans(data))[-1]
    path.write_bytes(data + TEARS[tear](data[start:end]))
    assert box.states() == ["committed"] * 2
    box.ysb("maintain", "verify")
    box.ysb("undo")
    assert box.read("a") == "one" and len(records.read(path)) > count


@pytest.mark.parametrize(
    "offset", [0, records.START + 1, records.START + 20], ids=["header", "length", "payload"]
)
def test_damage_inside_the_journal(history, offset):
    box, path = history, journal(history, "transaction")
    records.flip(path, offset)
    before = stored(box)
    assert path.name in box.refused("damaged", "log", code=1)["message"]
    assert_verify_names(box, path.name)
    box.ysb("maintain", "cleanup", code=None)
    assert stored(box) == before


def test_a_damaged_last_record_is_not_taken_for_a_tear(history):
    box, path = history, journal(history, "transaction")
    records.flip(path, path.stat().st_size - 60)
    before = stored(box)
    box.refused("damaged", "undo", code=1)
    assert_verify_names(box, path.name)
    assert stored(box) == before


@pytest.mark.parametrize("tampering", ["edited", "removed", "reordered"])
def test_the_audit_chain_shows_tampering(history, tampering):
    box, path = history, journal(history, "audit_entry")
    data = path.read_bytes()
    (a, b), (_, c) = list(records.spans(data))[1:3]
    forged = {
        "edited": data.replace(b"printf one", b"printf won"),
        "removed": data[:a] + data[b:],
        "reordered": data[:a] + data[b:c] + data[a:b] + data[c:],
    }
    path.write_bytes(forged[tampering])
    assert_verify_names(box, path.name)
    box.refused("damaged", "maintain", "audit", code=1)


def test_a_commit_is_reported_even_if_its_audit_entry_fails(history):
    box = history
    box.draft("printf three > a")
    journal(box, "audit_entry").chmod(0o400)
    answer = box.json("commit")
    assert (answer["auditFailed"], box.read("a"), box.json("log")[0]["id"]) == (
        True,
        "three",
        answer["transaction"],
    )


@pytest.mark.parametrize(
    ("area", "name", "line"),
    [
        ("journal", "transaction", "log"),
        ("journal", "transaction", "commit"),
        ("journal", "audit_entry", "maintain audit"),
        ("transactions", "plan_header", "undo"),
        ("drafts", "draft_header", "commit"),
    ],
)
def test_a_newer_format_is_refused(box, area, name, line):
    box.transact("echo 1 > a")
    box.draft("echo 2 > b")
    path = records.file_of(box.state / area, name)
    records.set_version(path, 2)
    data = path.read_bytes()
    assert "format 2" in box.refused("newer-format", *line.split(), code=1)["message"]
    box.ysb("maintain", "cleanup", code=None)
    assert path.read_bytes() == data
    records.set_version(path, 1)
    box.ysb("undo")
    box.commit()
    assert list(box.tree()) == ["b"]


@pytest.mark.parametrize("harm", ["printf ONE > $0", "rm $0", ": > $0"])
def test_a_damaged_undo_copy(history, harm):
    box = history
    (copy,) = trees.holding(box.state / "transactions", "one")
    box.finish(box.spawn(["sh", "-c", harm, copy]))
    assert_verify_names(box, box.json("log")[0]["id"])
    box.refused("damaged", "undo", code=1)
    assert box.states() == ["committed"] * 2


@pytest.mark.parametrize(
    "harm",
    [
        "rm content/a",
        ": > content/a",
        "printf ALTERED > content/a",
        "ln -sf b content/a",
        "printf ALTERED > content/d/c",
        "truncate -s -1 changes",
        ": > changes",
    ],
)
def test_a_damaged_draft(box, harm):
    draft = box.draft("mkdir d; printf drafted | tee a b d/c")
    (directory,) = box.state.glob(f"drafts/*/{draft}")
    box.shell(harm, cwd=directory)
    assert draft in box.refused("damaged", "commit", code=1)["message"]
    box.ysb("discard", draft)
    assert box.drafts() == []


def test_nothing_unreviewed_rides_in_a_new_tree(box):
    draft = box.draft("mkdir d; echo 1 > d/a")
    (directory,) = box.state.glob(f"drafts/*/{draft}")
    trees.write(directory, {"content/d/stowaway": "1"})
    box.ysb("commit", code=None)
    assert sorted(box.tree()) in ([], ["d", "d/a"])


@pytest.mark.parametrize("flushed", [True, False])
def test_a_draft_from_before_a_restart(box, flushed):
    box.draft("echo 1 > a")
    path = records.file_of(box.state / "drafts", "draft_header")
    messages = records.read(path)
    messages[0][1]["boot_id"] = "an earlier boot"
    records.rewrite(path, messages)
    if flushed:
        box.commit()
        assert box.read("a") == "1\n"
    else:
        (path.parent / "flushed").unlink()
        box.refused("damaged", "commit", code=1)
