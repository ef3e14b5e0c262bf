"""Usage, exit codes and the shapes of the JSON."""

import json
import uuid

import pytest

SUBCOMMANDS = ["run", "drafts", "changes", "diff", "commit", "discard", "log", "undo", "redo", "maintain"]
NO_SUCH_ID = str(uuid.UUID(int=1))


@pytest.mark.parametrize("subcommand", SUBCOMMANDS)
def test_help(box, subcommand):
    assert subcommand in box.ysb(subcommand, "--help").stdout
    assert not box.state.exists()


@pytest.mark.parametrize(
    "line",
    [
        *[
            "",
            "frobnicate",
            "log --frobnicate",
            "drafts extra",
            "commit a b",
            "commit --revision",
            "undo a b",
        ],
        *["drafts --commit", "maintain", "maintain frobnicate", "maintain restore"],
    ],
)
def test_wrong_usage(box, line):
    result = box.ysb(*line.split(), code=2)
    assert result.stderr and not result.stdout


@pytest.mark.parametrize(
    "flags",
    ["--commit --discard", "--timeout soon", "--timeout -1", "--timeout nan", "--env =x", "--frobnicate"],
)
def test_wrong_usage_of_run_runs_nothing(box, flags):
    result = box.run("echo ran", *flags.split(), code=None)
    assert result.returncode in (2, 125)
    assert result.stderr and not result.stdout


def test_wrong_usage_in_json(box):
    assert box.json("drafts", "extra", code=2)["error"]["code"] == "usage"


@pytest.mark.parametrize("code", [0, 1, 3, 124, 125, 255])
def test_the_commands_own_code(box, code):
    report = box.report(f"exit {code}", code=code)
    assert (report["exitCode"], report["signal"], report["timedOut"]) == (code, None, False)
    assert "error" not in report


@pytest.mark.parametrize(
    ("command", "code"), [("absent", 127), ("./absent", 127), ("./text", 126), ("./dir", 126)]
)
def test_command_that_cannot_start(box, command, code):
    box.write({"text": "words", "dir/": ""})
    assert command in box.ysb("run", "--", command, code=code).stderr


def test_report(box):
    report = box.report("echo 1 > a")
    assert uuid.UUID(report["runId"])
    assert (report["exitCode"], report["transaction"], report["denials"]) == (0, None, [])
    assert (
        report["changes"][0].items() >= {"path": "a", "op": "create", "kind": "file", "held": False}.items()
    )
    assert {"user", "mount", "pid"} <= set(report["isolation"]["namespaces"])
    assert report["isolation"]["seccomp"] is True
    listing = box.json("changes")
    assert (listing["draft"], listing["changes"]) == (report["draft"], report["changes"])
    assert listing["revision"]


def test_a_report_that_cannot_be_written_stops_the_run(box):
    result = box.run("echo ran", "--report", box.root / "absent/report", code=125)
    assert "absent/report" in result.stderr and not result.stdout


def test_log_is_newest_first(box):
    made = [box.transact(f"echo {number} > a") for number in range(3)]
    assert [(entry["id"], entry["state"]) for entry in box.json("log")] == [
        (id, "committed") for id in made[::-1]
    ]


def test_every_subcommand_prints_one_json_value(box):
    assert (box.json("drafts"), box.json("log")) == ([], [])
    spare = box.draft("echo 1 > b")
    box.draft("echo 1 > a")
    for line in f"discard {spare}", "drafts", "changes", "diff", "commit", "undo", "redo", "log":
        assert isinstance(box.json(*line.split()), (dict, list)), line


@pytest.mark.parametrize("subcommand", ["changes", "diff", "commit", "discard"])
def test_the_draft_must_be_clear(box, subcommand):
    box.refused("no-draft", subcommand, code=1)
    drafts = {box.draft("echo 1 > a"), box.draft("echo 2 > a")}
    box.refused("several-drafts", subcommand, code=1)
    for name in NO_SUCH_ID, "..", "../journal", "x" * 300:
        box.refused("no-draft", subcommand, name, code=1)
    assert set(box.drafts()) == drafts


@pytest.mark.parametrize("subcommand", ["undo", "redo"])
def test_the_transaction_must_exist(box, subcommand):
    box.refused("no-transaction", subcommand, code=1)
    box.transact("echo 1 > a")
    for name in NO_SUCH_ID, "..":
        box.refused("no-transaction", subcommand, name, code=1)


def test_a_failure_in_words_goes_to_stderr(box):
    error, result = box.json("commit", code=1)["error"], box.ysb("commit", code=1)
    assert error["message"] in result.stderr and error["remedy"] in result.stderr
    assert not result.stdout


def test_commit_of_a_named_revision(box):
    box.draft("echo 1 > a")
    box.refused("stale-approval", "commit", "--revision", "another")
    box.commit("--revision", box.json("changes")["revision"])
    assert box.read("a") == "1\n"


def test_output_that_cannot_be_written_is_a_failure(box):
    box.draft("echo 1 > a")
    with open("/dev/full", "w") as full:
        assert box.ysb("diff", stdout=full, code=1).stderr


@pytest.mark.parametrize(
    ("policy", "named"),
    [
        ({"filesystm": {}}, "filesystm"),
        ({"filesystem": {"denyReed": []}}, "denyReed"),
        ({"filesystem": {"denyRead": "x"}}, "denyRead"),
        ({"limits": {"timeoutMs": -1}}, "timeoutMs"),
        ({"env": {"set": {"A": 1}}}, "env.set"),
        ([], "object"),
        ("{", "line 1"),
    ],
)
def test_a_bad_policy_is_named_and_nothing_runs(box, policy, named):
    path = box.root / "policy.json"
    path.write_text(policy if isinstance(policy, str) else json.dumps(policy))
    result = box.run("echo ran", "--policy", path, code=125)
    assert named in result.stderr and not result.stdout


def test_a_missing_policy_is_not_the_default_policy(box):
    assert box.report("true", "--policy", box.root / "absent", code=125)["error"]["code"] == "policy"


def test_a_broken_link_in_place_of_the_policy_is_not_the_default_policy(box):
    policy = box.home / ".config/ycode-sandbox/policy.json"
    policy.parent.mkdir(parents=True, exist_ok=True)
    policy.symlink_to(box.root / "absent")
    assert box.report("true", code=125)["error"]["code"] == "policy"
