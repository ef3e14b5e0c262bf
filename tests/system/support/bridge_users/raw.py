"""Comes before a test's own program inside the sandbox: the protocol, without any of a client's care."""

import os
import socket
import uuid

import msgpack


def framed(payload):
    return len(payload).to_bytes(4, "big") + payload


def request(operation="stat", args=None, **fields):
    usual = {"version": 1, "request_id": str(uuid.uuid4()), "operation": operation, "args": args or {}}
    return framed(msgpack.packb(["bridge_request", usual | fields]))


class Raw:
    def __init__(self):
        self.socket = socket.socket(socket.AF_UNIX)
        self.socket.connect(os.environ["YCODE_SANDBOX_BRIDGE_ADDRESS"])
        self.send, self.stream = self.socket.sendall, self.socket.makefile("rb")
        self.limits = self.receive()

    def receive(self):
        return msgpack.unpackb(self.stream.read(int.from_bytes(self.stream.read(4), "big")))[1]

    def ask(self, operation, **args):
        self.send(request(operation, args))
        return self.receive()

    def close(self):
        self.stream.close()
        self.socket.close()
