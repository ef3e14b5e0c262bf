"""A lasting host's side of a run: one drafter, and a repeating launcher with its journald."""

import fcntl
import json
import os
import struct
from subprocess import PIPE

import msgpack


class Refused(Exception):
    def __init__(self, frame):
        super().__init__(frame)
        self.code = frame.get("code", "io")


def frame(name, fields):
    payload = msgpack.packb([name, fields])
    return struct.pack(">I", len(payload)) + payload


class Role:
    def __init__(self, box, name, *words, streams=(), under=()):
        """`streams` become descriptors 3 and up."""
        moves = " ".join(f"{number}<&{stream}" for number, stream in enumerate(streams, 3))
        command = [box.component(name), box.state, box.workspace, box.home, *words]
        self.process = box.spawn(
            [*(under or box.under), "bash", "-c", f'exec "$@" {moves}', "-", *command],
            stdin=PIPE,
            pass_fds=streams,
        )

    def send(self, name, fields):
        self.process.stdin.write(frame(name, fields))
        self.process.stdin.flush()

    def replies(self):
        read = self.process.stdout.read
        while True:
            name, body = msgpack.unpackb(read(int.from_bytes(read(4), "big")))
            if name == "failure_frame":
                raise Refused(body)
            if name == "done":
                return
            yield name, body

    def ask(self, name, fields):
        self.send(name, fields)
        return list(self.replies())


def high_pipe():
    ends = os.pipe()
    moved = [fcntl.fcntl(end, fcntl.F_DUPFD_CLOEXEC, 20) for end in ends]
    for end in ends:
        os.close(end)
    return moved


class Lane:
    def __init__(self, box, drafter=None):
        self.box, self.policy, self.spare = box, {}, ""
        self.drafter = drafter or Role(box, "drafter")
        up, down, feed = high_pipe(), high_pipe(), high_pipe()
        self.journald = Role(box, "journald", streams=(up[0], down[1]))
        self.launcher = Role(box, "launcher", "repeat", streams=(down[0], up[1], feed[0]))
        self.input = os.fdopen(feed[1], "wb", buffering=0)
        for end in *up, *down, feed[0]:
            os.close(end)

    def plan(self, **fields):
        shared = {
            "policy": {"name": "test", "json": json.dumps(self.policy).encode()},
            "caller_environment": [f"{name}={value}" for name, value in self.box.environment.items()],
            "directory": str(self.box.workspace),
            "keep_output": True,
        }
        return self.drafter.ask("plan_view", shared | fields)[0][1]

    def prepare(self):
        plan = self.plan(ahead=True)
        self.launcher.send("prepare_view", {"plan": plan})
        self.spare = plan["run_id"]

    def start(self, script, **fields):
        plan = self.plan(**{"argv": ["sh", "-ec", script], "spare": self.spare} | fields)
        self.was_prepared = plan["run_id"] == self.spare
        if self.spare and not self.was_prepared:
            self.launcher.send("release", {})
        self.spare, self.run_id = "", plan["run_id"]
        self.launcher.send("view_plan", plan)

    def finish(self):
        """Seals the run. Gives all frames of both replies."""
        frames = []
        try:
            frames += self.launcher.replies()
        finally:
            self.launcher.send("release", {})
            result = dict(frames).get("run_result", {"run_id": self.run_id})
            frames += self.drafter.ask("seal_draft", {"result": result})
        return frames

    def output(self, script, **fields):
        self.start(script, **fields)
        result = dict(self.finish())["run_result"]
        assert not result.get("exit_code"), result
        return result.get("output", {}).get("text", b"").decode()
