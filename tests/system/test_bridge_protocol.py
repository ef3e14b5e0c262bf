"""What the bridge does with clients that break its protocol, stall or leave."""

import json
import os
import signal
import time

import pytest
from support import bridge
from support.bridge import Client, Failure, look_up, output_of, raw_program, report_of, set_limits
from support.processes import children_of, io_count, is_asleep, role_of, status_of, wait_until

BREACHES = {
    "a forged owner": "request(owner={'session_id': 'someone'})",
    "an unknown field": "request(args={'path': b'f', 'follow': True})",
    "another operation's argument": "request(args={'keep': True})",
    "a write": "request('writeFile')",
    "no operation": "request('none')",
    "another version": "request(version=2)",
    "no version": "request(version=0)",
    "an id that is no UUID": "request(request_id='1')",
    "a replayed id": "request() * 2",
    "a relay's message": "framed(msgpack.packb(['bridge_hangup', {'client': 1}]))",
    "an oversized frame": "(8193).to_bytes(4, 'big')",
    "a truncated frame": "request()[:-1]",
    "a truncated prefix": "b'\\0'",
    "not MessagePack": "framed(b'\\xc1')",
    "an empty frame": "framed(b'')",
}


@pytest.fixture(autouse=True)
def unhurried(box):
    set_limits(box)


@pytest.mark.parametrize("breach", BREACHES)
def test_a_breach_ends_the_run_whether_it_stays_or_leaves_at_once(box, breach):
    for ending in "raw.close(); __import__('time').sleep(1000)", "os._exit(0)":
        source = f"open('made', 'w'); raw = Raw(); raw.send({BREACHES[breach]}); {ending}"
        output_of(box, raw_program(source), "--commit", code=125)
        assert [each["code"] for each in report_of(box)["denials"]] == ["bridge-protocol"]
        assert box.tree() == {}


def test_an_id_cannot_be_replayed_on_another_connection(box):
    source = "once = request(); raw = Raw(); raw.send(once); raw.receive(); Raw().send(once)"
    output_of(box, raw_program(source), code=125)
    assert [each["state"] for each in look_up(box, report_of(box)["runId"])] == ["succeeded"]


def test_a_snapshot_is_its_connections_own_and_its_token_is_not_recorded(box):
    box.write({"f": "content"})
    set_limits(box, bridgeSnapshots=1)
    source = """
first, second = Raw(), Raw()
token = first.ask("readFile", path=b"f", keep=True)["snapshot"]
second.ask("release", snapshot=token)
assert second.ask("readChunk", snapshot=token)["code"] == "no-snapshot"
assert first.ask("readChunk", snapshot=token, offset=3)["data"] == b"tent"
first.close()
while second.ask("readFile", path=b"f", keep=True)["state"] != "succeeded":
    pass
print(token)
"""
    token = output_of(box, raw_program(source)).strip()
    assert box.shell(f"grep -rl {token} {box.state} || true") == ""


def test_a_client_that_never_reads_stalls_only_itself(box):
    box.write({"f": "x" * 500_000})
    source = """
stalled, sent = Raw(), 0
stalled.socket.settimeout(0.3)
try:
    while True:
        stalled.send(request("readFile", {"path": b"f"}))
        sent += 1
except TimeoutError:
    other = Raw()
    assert all(len(other.ask("readFile", path=b"f")["data"]) == 500_000 for _ in range(20))
print(sent, flush=True)
input()
stalled.socket.settimeout(None)
assert all(len(stalled.receive()["data"]) == 500_000 for _ in range(40))
"""
    process = bridge.start(box, raw_program(source))
    assert int(process.stdout.readline()) > 100
    for pid in role_of(process, "fsreader"), *children_of(role_of(process, "launcher")):
        assert int(status_of(pid)["VmHWM"].split()[0]) < 32 * 1024
    box.finish(process, 0, b"\n")


def test_a_request_whose_client_has_left_is_cancelled(box):
    box.write({"f": "x" * 1000})
    set_limits(box, bridgeChunkBytes=10, bridgeSnapshots=1)
    source = """
holder, leaver, id = Raw(), Raw(), str(uuid.uuid4())
holder.ask("readFile", path=b"f")
leaver.send(request("readFile", {"path": b"f"}, request_id=id))
while holder.ask("query", request_id=id).get("queried") != "running":
    pass
leaver.close()
while holder.ask("query", request_id=id)["queried"] != "cancelled":
    pass
print(id)
"""
    request = output_of(box, raw_program(source)).strip()
    assert look_up(box, report_of(box)["runId"], request)["state"] == "cancelled"


def test_a_read_waits_for_a_snapshot_only_until_its_deadline(box):
    box.write({"f": "x" * 1000})
    set_limits(box, bridgeChunkBytes=10, bridgeSnapshots=1, bridgeReadTimeoutMs=300)
    source = """
raw = Raw()
while raw.ask("readFile", path=b"f")["state"] != "succeeded":
    pass
print(raw.ask("readFile", path=b"f")["code"])
"""
    assert output_of(box, raw_program(source)) in ("limit\n", "ETIMEDOUT\n")


@pytest.mark.parametrize("kind", bridge.COMMANDS)
def test_a_late_reply_is_unknown_to_the_client_and_can_be_looked_up(box, kind):
    set_limits(box, bridgeReplyTimeoutMs=300)
    client = Client(box, kind)
    journald = role_of(client.process, "journald")
    os.kill(journald, signal.SIGSTOP)
    try:
        assert client.list() == Failure("ETIMEDOUT")
    finally:
        os.kill(journald, signal.SIGCONT)
    late = client.last
    assert late.get("state", "unknown") == "unknown"
    wait_until(lambda: client.query(late["id"]) == ("succeeded", None))
    client.finish()


def test_operations_beyond_the_concurrent_ones_are_pending_and_expire(box):
    set_limits(box, bridgeConcurrent=1, bridgeReadTimeoutMs=1000)
    source = """
clients = Raw(), Raw()
print(2 * len(request()), flush=True)
input()
for raw in clients:
    raw.send(request())
print(__import__("json").dumps(sorted(raw.receive().get("code", "") for raw in clients)))
"""
    process = bridge.start(box, raw_program(source))
    size = int(process.stdout.readline())
    journald, reader = role_of(process, "journald"), role_of(process, "fsreader")
    both_heard = io_count(reader, "rchar") + size
    os.kill(journald, signal.SIGSTOP)
    try:
        process.stdin.write(b"\n")
        process.stdin.flush()
        wait_until(lambda: io_count(reader, "rchar") >= both_heard and is_asleep(reader))
        time.sleep(1)
    finally:
        os.kill(journald, signal.SIGCONT)
    assert "ETIMEDOUT" in json.loads(box.finish(process).stdout)
