"""What each client checks for itself, shown against a stand-in for the relay that lies."""

import hashlib
import json
import socket
import threading
from subprocess import PIPE

import msgpack
import pytest
from support import bridge

CONTENT = b"abcdefgh"
LIMITS = {"request_bytes": 8192, "chunk_bytes": 3, "concurrent": 8, "client_queue": 8}
# What is changed in the reply for the last chunk, and the client's answer.
LIES = {
    "none": ({}, {"value": CONTENT.hex()}),
    "another byte": ({"data": b"gX"}, {"code": "damaged"}),
    "another snapshot": ({"snapshot": "2"}, {"code": "damaged"}),
    "another digest": ({"digest": bytes(32)}, {"code": "damaged"}),
    "another offset": ({"offset": 5}, {"code": "damaged"}),
    "too short": ({"data": b"g"}, {"code": "damaged"}),
    "no reply": (None, {"code": "channel-closed"}),
}


def serve(listener, lies):
    def send(name, fields):
        payload = msgpack.packb([name, fields])
        connection.sendall(len(payload).to_bytes(4, "big") + payload)

    while lies:
        connection, _ = listener.accept()
        with connection, connection.makefile("rb") as stream:
            send("bridge_limits", LIMITS)
            while prefix := stream.read(4):
                request = msgpack.unpackb(stream.read(int.from_bytes(prefix, "big")))[1]
                offset = request["args"].get("offset", 0)
                lie = lies.pop(0) if offset == 6 else {}
                if lie is None:
                    break
                truth = {"request_id": request["request_id"], "state": "succeeded", "size": len(CONTENT)}
                truth |= {"snapshot": "1", "digest": hashlib.sha256(CONTENT).digest()}
                send("bridge_reply", truth | {"offset": offset, "data": CONTENT[offset : offset + 3]} | lie)


@pytest.mark.parametrize("kind", bridge.COMMANDS)
def test_a_wrong_chunk_is_never_handed_on(box, kind):
    clients, address = box.component("bridge"), str(box.root / "relay")
    box.variables = {
        "YCODE_SANDBOX_BRIDGE": str(clients / "client.cjs"),
        "YCODE_SANDBOX_BRIDGE_ADDRESS": address,
        "PATH": f"/usr/bin:/bin:{clients}",
        "PYTHONPATH": str(clients),
        "PYTHONDONTWRITEBYTECODE": "1",
    }
    with socket.create_server(address, family=socket.AF_UNIX) as listener:
        threading.Thread(
            target=serve, args=(listener, [lie for lie, _ in LIES.values()]), daemon=True
        ).start()
        calls = b'["read", "66", 0, null]\n' * len(LIES)
        lines = box.finish(box.spawn(bridge.COMMANDS[kind], stdin=PIPE), 0, calls).stdout.splitlines()
    answers = dict(zip(LIES, map(json.loads, lines[1:]), strict=True))
    for name, (_, expected) in LIES.items():
        assert expected.items() <= answers[name].items(), name
    assert answers["no reply"].get("state", "unknown") == "unknown"
