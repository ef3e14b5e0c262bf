"""What `maintain` reports, restores and cleans up."""

import hashlib
import json
import os
import signal

import pytest
from support import records, trees
from support.processes import mentioning, role_of, wait_until


def abandon_run(box):
    """The drafter goes first, or it would tidy up after its host."""
    host = box.start_paused("echo leftover > a")
    host.send_signal(signal.SIGSTOP)
    os.kill(role_of(host, "drafter"), signal.SIGKILL)
    host.kill()
    wait_until(lambda: not mentioning(box.state))


def maintain(box, *arguments, code=0):
    return box.finish(box.spawn([box.component("maintain"), *arguments, "--json"], cwd="/"), code).stdout


def test_status_needs_no_state_root(box):
    assert json.loads(maintain(box, "status"))["installed"] is True


@pytest.mark.parametrize("flags", [[], ["--state-root", "relative"]])
def test_the_state_root_is_explicit_and_absolute(box, flags):
    assert json.loads(maintain(box, "verify", *flags, code=2))["error"]["code"] == "usage"


@pytest.mark.parametrize("subcommand", ["runs", "transactions", "audit", "verify", "recover", "cleanup"])
def test_with_and_without_history(box, subcommand):
    for number in range(2):
        assert isinstance(json.loads(maintain(box, subcommand, "--state-root", box.state)), (dict, list))
        box.ysb("maintain", subcommand)
        box.transact(f"echo {number} > a")


def test_runs_never_guesses_an_outcome(box):
    ended = box.report("exit 3", code=3)["runId"]
    abandon_run(box)
    with box.paused(":"):
        runs = box.json("maintain", "runs")
    assert [run["exitCode"] for run in runs if run["runId"] == ended] == [3]
    live, abandoned, first = (run["state"] for run in runs)
    assert (live, first) == ("unknown", "exited")
    # The launcher may hear first of the drafter's death, or of the host's.
    assert abandoned in ("stopped", "cancelled")


def test_a_transaction_records_its_approval_and_digests(box):
    box.write({"a": "old"})
    box.draft("printf new > a")
    listing, transaction = box.json("changes"), box.commit()
    (entry,) = box.json("maintain", "transactions")
    assert (entry["id"], entry["revision"]) == (transaction, listing["revision"])
    assert entry["workspace"] == str(box.workspace) and entry["workspaceId"] and entry["policyFingerprint"]
    plan = records.file_of(box.state / "transactions", "plan_header").read_bytes()
    assert hashlib.sha256(b"old").digest() in plan and hashlib.sha256(b"new").digest() in plan


def test_audit_is_a_chain(box):
    box.transact("echo 1 > a")
    box.ysb("undo")
    box.ysb("redo")
    links = box.json("maintain", "audit")
    assert [link["event"] for link in links] == ["run-started", "run-ended", "commit", "undo", "redo"]
    assert [link["previous"] for link in links[1:]] == [link["hash"] for link in links[:-1]]


def test_records_hold_no_content_and_no_variable(box):
    box.write({"script": "echo $TOKEN > a"})
    box.run(". ./script", "--env", "TOKEN=made-up-secret", "--commit")
    assert box.read("a") == "made-up-secret\n"
    assert [path for path in records.files(box.state) if b"made-up-secret" in path.read_bytes()] == []


def test_restore_undoes_only_that_transaction(box):
    first, _ = box.transact("echo 1 > a"), box.transact("echo 2 > b")
    box.write({"mine": "3"})
    maintain(box, "restore", first, "--workspace", box.workspace, "--state-root", box.state)
    assert (sorted(box.tree()), box.states()) == (["b", "mine"], ["committed", "undone"])


def test_restore_destroys_no_edit(box):
    transaction = box.transact("echo 1 > a")
    box.write({"a": "mine"})
    assert box.conflicts("maintain", "restore", transaction, "--workspace", box.workspace) == ["a"]


def test_cleanup_removes_a_dead_runs_leftovers(box):
    abandon_run(box)
    before = trees.snapshot(box.state / "drafts")
    planned = box.json("maintain", "cleanup", "--dry-run")
    assert trees.snapshot(box.state / "drafts") == before and trees.holding(box.state, "leftover\n")
    assert box.json("maintain", "cleanup")["removed"] == planned["removed"] != []
    assert trees.holding(box.state, "leftover\n") == []


def test_cleanup_spares_live_runs_drafts_and_history(box):
    transaction, kept = box.transact("echo 1 > a"), box.draft("echo 2 > b")
    with box.paused("echo 3 > c", "echo 4 >> c", "--commit"):
        assert box.json("maintain", "cleanup")["removed"] == []
    box.commit(kept)
    box.ysb("undo", transaction)
    assert {name: box.read(name) for name in box.tree()} == {"b": "2\n", "c": "3\n4\n"}
