"""The writes behind the file tools, asked of drafter as a host would."""

import json
import os

import pytest
from support.lane import Refused, Role

KEY = "-----BEGIN PRIVATE KEY-----\nabc\n-----END PRIVATE KEY-----\n"


def begin(drafter, path, policy=None):
    source = {"name": "test", "json": json.dumps(policy or {}).encode()}
    return drafter.ask("begin_write", {"policy": source, "path": os.fsencode(path)})[0][1]["run_id"]


def finish(drafter, run_id, *pieces):
    for piece in pieces:
        drafter.ask("write_piece", {"run_id": run_id, "data": piece})
    return [body for _, body in drafter.ask("seal_draft", {"result": {"run_id": run_id}})[1:]]


@pytest.fixture
def drafter(box):
    return Role(box, "drafter")


def test_parents_are_made_and_modes_kept(box, drafter):
    box.write({"d/tool": "old"})
    box.shell("chmod 750 d/tool; chmod 555 d")
    assert [each["path"] for each in finish(drafter, begin(drafter, "d/tool"), b"n", b"ew")] == ["d/tool"]
    box.commit()
    before = box.tree()
    finish(drafter, begin(drafter, "d/e/f/empty"))
    box.commit()
    assert box.read("d/tool") == "new"
    modes = box.shell("mkdir ../m; : > ../m/f; stat -c %a d d/tool d/e/f d/e/f/empty ../m ../m/f").split()
    assert modes[:4] == ["555", "750", *modes[4:]]
    box.ysb("undo")
    assert box.tree() == before


def test_the_same_bytes_are_no_change_and_a_new_secret_is_held(box, drafter):
    box.write({"a": "same"})
    assert finish(drafter, begin(drafter, "a"), b"same") == []
    assert box.drafts() == []
    assert finish(drafter, begin(drafter, ".env"), b"s")[0]["held"]


def test_the_baseline_is_taken_when_the_write_begins(box, drafter):
    box.write({"a": "old"})
    run_id = begin(drafter, "a")
    box.write({"a": "person"})
    finish(drafter, run_id, b"agent")
    assert box.conflicts("commit") == ["a"]


@pytest.mark.parametrize(
    "path, code",
    [
        *[(path, "denied") for path in ("../x", "/x", "d//f", "a\0b", ".ycode-sandbox-1", "link", "to/f")],
        *[(path, "denied") for path in ("one", "pipe", "Cargo.lock")],
        *[(path, "hidden") for path in (".env", ".ssh/new", "k.pem", "alias", "private/new")],
        ("", "EISDIR"),
        ("d", "EISDIR"),
        ("d/f/g", "ENOTDIR"),
        ("fixed", "EACCES"),
    ],
)
def test_refusals(box, drafter, path, code):
    box.write({"d/f": "", "one": "", "fixed": "", ".env": "s", ".ssh/k": "", "k.pem": KEY})
    box.shell("ln -s d/f link; ln -s d to; ln one two; ln .env alias; mkfifo pipe; chmod 444 fixed")
    with pytest.raises(Refused) as refusal:
        begin(drafter, path, {"filesystem": {"denyRead": ["private/"], "denyWrite": ["Cargo.lock"]}})
    assert refusal.value.code == code
    box.finish(drafter.process)
    assert not list(box.state.glob("drafts/*/*"))


def test_a_write_past_the_limit_cannot_be_sealed(box, drafter):
    run_id = begin(drafter, "a", {"limits": {"fileBytes": 4}})
    with pytest.raises(Refused, match="fileBytes"):
        finish(drafter, run_id, b"123", b"45")
    with pytest.raises(Refused, match="no draft to seal"):
        finish(drafter, run_id)
    assert box.drafts() == []
