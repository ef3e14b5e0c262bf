"""The read bridge as its users meet it. Every client passes the same scenarios."""

import hashlib
import json
import os
import time
import uuid

import pytest
from support import bridge
from support.bridge import Client, Failure, look_up, output_of, program, set_limits

every_client = pytest.mark.parametrize("kind", bridge.COMMANDS)
with_snapshots = pytest.mark.parametrize("kind", ["node", "node-sync", "python"])


@pytest.fixture(autouse=True)
def unhurried(box):
    set_limits(box)


@every_client
def test_files_ranges_and_listings(box, kind):
    large, odd = os.urandom(1_300_001), os.fsdecode(b"\xff\n")
    box.write({"d/empty": "", "d/e/f": "text", "d/数据": "", f"d/{odd}": "odd", "d/.env": "s"})
    box.shell("ln -s empty d/link; chmod 751 d/e/f; touch -d @1234567890 d/e/f")
    client = Client(box, kind)
    (box / "late").write_bytes(large)
    assert [client.read(path) for path in ("late", "d/empty", f"d/{odd}")] == [large, b"", b"odd"]
    for offset, length in (
        (0, 0),
        (5, 0),
        (7, 9),
        (500_000, 600_000),
        (1_300_000, None),
        (1_200_000, 10**12),
        (10**12, 1),
    ):
        assert client.read("late", offset, length) == large[offset:][:length], (offset, length)
    assert (client.stat("d/e/f"), client.stat("")[0]) == (("file", 4, 0o751, 1234567890), "directory")
    assert client.list("d") == [("e", "directory"), ("empty", "file"), ("数据", "file"), (odd, "file")]
    report = client.finish()
    assert (report["denials"], report["changes"]) == ([], [])


@every_client
def test_a_bad_path_is_an_error_and_the_channel_lives(box, kind):
    box.shell("mkdir d; echo s | tee .env ../outside one busy f; ln one two; ln -s .. up; mkfifo pipe")
    expected = dict.fromkeys(
        ["../outside", "up/outside", "d/../f", "d//f", "/etc/passwd", "one", "pipe"], "denied"
    )
    expected |= {".env": "hidden", "none": "ENOENT", "d": "EISDIR", "f/g": "ENOTDIR", "busy": "EBUSY"}
    expected |= {"x/" * 3000 + "y": "ENOENT", "x" * 9000: "limit"} | (
        {} if kind == "shell" else {"f\0": "denied"}
    )
    client = Client(box, kind)
    with (box / "busy").open("a"):
        assert {path: client.read(path) for path in expected} == {
            path: Failure(code) for path, code in expected.items()
        }
    assert (client.query("nonsense"), client.read("busy")) == (Failure("usage"), b"s\n")
    client.finish()


@every_client
def test_each_outcome_is_on_record_with_its_caller(box, kind):
    box.write({"f": "content-7f3a", ".env": "content-7f3a"})
    client, calls = Client(box, kind), []
    for path in "f", ".env", "none":
        client.read(path)
        calls.append(client.last)
    outcomes = [("succeeded", None), ("denied", "hidden"), ("failed", "ENOENT")]
    assert [client.query(call["id"]) for call in calls] == outcomes
    assert client.query(str(uuid.uuid4())) == ("unknown", None)
    run = client.finish()["runId"]
    records = [look_up(box, run, call["id"]) for call in calls]
    assert [(each["state"], each["code"] or None) for each in records] == outcomes
    assert [each["pid"] for each in records] == [call["pid"] for call in calls]
    assert records[0]["process"] == {"python": "python3", "shell": "ysb-bridge"}.get(kind, "node")
    assert (records[0]["path"], records[0]["bytes"], records[0]["workspace"]) == ("f", 12, str(box.workspace))
    assert records[0]["sha256"] == hashlib.sha256(b"content-7f3a").hexdigest()
    assert look_up(box, run)[:3] == records
    assert box.shell(f"grep -rl content-7f3a {box.state}/journal || true") == ""


@every_client
def test_the_strict_limits(box, kind):
    content = os.urandom(300_000)
    box.shell("mkdir fits over; cd fits; seq 128 | xargs touch .env; cd ../over; seq 129 | xargs touch")
    box.shell("truncate -s 8388609 huge")
    (box / "f").write_bytes(content)
    box.set_policy({"preset": "strict", "limits": bridge.UNHURRIED})
    client = Client(box, kind)
    assert (client.read("f"), len(client.list("fits"))) == (content, 128)
    assert (client.list("over"), client.read("huge")) == (Failure("limit"),) * 2
    assert [json.loads(each["policy"])["limits"].keys() for each in client.finish()["denials"]] == [
        {"bridgeDirectoryEntries"},
        {"bridgeFileBytes"},
    ]


@with_snapshots
def test_a_snapshot_outlasts_edits_until_it_is_closed(box, kind):
    old = os.urandom(5000)
    (box / "f").write_bytes(old)
    set_limits(box, bridgeChunkBytes=100, bridgeSnapshots=2)
    client = Client(box, kind)
    snapshot = client.open("f")
    box.write({"f": "new"})
    assert snapshot[1] == hashlib.sha256(old).hexdigest()
    assert (client.part(snapshot), client.part(snapshot, 4000, 250), client.part(snapshot, 6000)) == (
        old,
        old[4000:4250],
        b"",
    )
    second = client.open("f")
    assert (client.part(second), client.open("f"), client.read("f")) == (b"new", Failure("limit"), b"new")
    client.close(snapshot)
    assert (client.part(snapshot), client.part(client.open("f"))) == (Failure("no-snapshot"), b"new")
    assert "limits.bridgeSnapshots" in client.finish()["denials"][0]["message"]


@with_snapshots
def test_a_listing_comes_in_pages(box, kind):
    names = sorted(f"name-{number}" for number in range(500))
    box.write({f"d/{name}": "" for name in names})
    set_limits(box, bridgeChunkBytes=300, bridgeSnapshots=1)
    client = Client(box, kind)
    pages = client.pages("d", 1000)
    assert len(pages) == 5 and sum(pages, []) == client.list("d") == [(name, "file") for name in names]
    assert client.pages("", 1) == [[("d", "directory")]]
    client.finish()


def test_snapshots_are_bounded_in_bytes_and_in_time(box):
    box.write({"f": "x" * 600})
    set_limits(box, bridgeChunkBytes=100, bridgeSnapshotBytes=1000)
    client = Client(box)
    client.open("f")
    assert client.read("f") == Failure("limit")
    assert "limits.bridgeSnapshotBytes" in client.finish()["denials"][0]["message"]
    set_limits(box, bridgeSnapshotIdleMs=50)
    client = Client(box)
    snapshot = client.open("f")
    time.sleep(0.1)
    assert client.part(snapshot) == Failure("no-snapshot")


def test_requests_past_the_limit_are_refused_and_do_not_grow_the_journal(box):
    set_limits(box, bridgeRequests=3)
    client = Client(box)
    assert [client.list() for _ in range(8)] == [[]] * 3 + [Failure("limit")] * 5
    report = client.finish()
    assert [each["state"] for each in look_up(box, report["runId"])] == ["succeeded"] * 3 + ["denied"]
    assert [each["policy"] for each in report["denials"]] == ['{"limits": {"bridgeRequests": 6}}']


def test_a_denial_has_the_policy_line_that_allows_it(box):
    box.write({"a[1]/.env": "1", ".ssh/d/k": "2", "conf": "3"})
    (box / ".env.link").symlink_to("conf")
    for path in "a[1]/.env", ".ssh/d/k", "conf":
        set_limits(box)
        client = Client(box)
        assert client.read(path) == client.read(path) == Failure("hidden")
        (denial,) = client.finish()["denials"]
        box.set_policy(json.loads(denial["policy"]) | {"limits": bridge.UNHURRIED})
        assert output_of(box, ["ysb-bridge", "read", path]) == box.read(path)
    assert output_of(box, ["ysb-bridge", "read", ".ssh/d/k"], "--allow-read", box / ".ssh") == "2"


def test_many_processes_wait_their_turn_for_snapshots(box):
    contents = {f"f{number}": os.urandom(20_000).hex() for number in range(24)}
    box.write(contents)
    set_limits(box, bridgeChunkBytes=2000, bridgeSnapshots=2, bridgeConcurrent=3)
    script = "ls | xargs -P 24 -I {} sh -c 'ysb-bridge read {} | cmp - {} && echo same'"
    assert output_of(box, ["sh", "-c", script]) == "same\n" * 24


def test_the_asynchronous_client_queues_up_to_its_limit(box):
    box.write({f"f{number}": str(number) * 500 for number in range(10)})
    set_limits(box, bridgeChunkBytes=100, bridgeSnapshots=1, bridgeConcurrent=4, bridgeClientQueue=5)
    source = """require(process.env.YCODE_SANDBOX_BRIDGE).connect().then(async workspace => {
        const code = error => error.code
        const reads = [...Array(10).keys()].map(i => workspace.readFile('f' + i, 'utf8').catch(code))
        await workspace.close()
        console.log(JSON.stringify([await Promise.all(reads), await workspace.stat('').catch(code)]))
    })"""
    expected = [str(number) * 500 for number in range(9)] + ["limit"]
    assert json.loads(output_of(box, ["node", "-e", source])) == [expected, "channel-closed"]


def test_python_threads_and_forks_share_a_client(box):
    box.write({f"f{number}": str(number) for number in range(8)})
    source = """
import concurrent.futures, multiprocessing, os, pathlib, ycode_sandbox_bridge
workspace = ycode_sandbox_bridge.connect()
def read(number):
    assert all(workspace.read_file(pathlib.Path(f"f{number}")) == b"%d" % number for _ in range(20))
    return os.getpid()
with multiprocessing.get_context("fork").Pool(3) as pool, concurrent.futures.ThreadPoolExecutor(4) as threads:
    print(*pool.map(read, range(8)), *threads.map(read, range(8)))
try:
    workspace.read_file("none")
except FileNotFoundError as error:
    assert (error.code, error.state, error.request_id) == ("ENOENT", "failed", workspace.last_request_id)
"""
    pids = set(map(int, output_of(box, program(source)).split()))
    assert {each["pid"] for each in look_up(box, bridge.report_of(box)["runId"])} == pids


def test_the_shell_client_keeps_names_as_text(box):
    box.write({"a\nb\x1b[31m": "", "d/f": ""})
    assert output_of(box, ["ysb-bridge", "list"]) == "a\\nb\\x1b[31m\nd/\n"
    for words in [], ["read"], ["write", "f"], ["read", "f", "--offset", "-1"], ["list", "--length", "1"]:
        assert output_of(box, ["ysb-bridge", *words], code=2) == ""


def test_a_run_without_the_bridge_has_none(box):
    script = (
        'echo "[$YCODE_SANDBOX_BRIDGE]"; ls -A /dev/shm | grep bridge || command -v ysb-bridge || echo none'
    )
    assert box.output(script) == "[]\nnone\n"
    assert "workspace-read" in box.run("echo ran", "--bridge", "workspace-write", code=2).stderr
    outside = box.finish(box.spawn([box.component("bridge/ysb-bridge"), "list"]), 1)
    assert "no-bridge" in outside.stderr and "--bridge" in outside.stderr


def test_an_altered_client_stops_every_run(box):
    box.copy_installation()
    clients = sorted(box.component("bridge").iterdir())
    assert {path.suffix for path in clients} == {".cjs", ".cts", ".py", ""}
    assert output_of(box, ["sh", "-c", "echo >> $YCODE_SANDBOX_BRIDGE || echo read-only"]) == "read-only\n"
    for path in clients:
        original = path.read_bytes()
        path.write_bytes(original + b"\n")
        assert output_of(box, ["echo", "ran"], code=125) == ""
        assert path.name in bridge.report_of(box)["error"]["message"]
        path.write_bytes(original)
