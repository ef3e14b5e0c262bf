"""The reads behind the file tools, asked of fsreader as a host would."""

import json
import os
import struct
from subprocess import PIPE

import msgpack
import pytest

KEY = "-----BEGIN PRIVATE KEY-----\nabc\n-----END PRIVATE KEY-----\n"


class Reader:
    """Each call gives its result, or the failure's code."""

    def __init__(self, box):
        command = [*box.under, box.component("fsreader"), box.state, box.workspace, box.home]
        self.process = box.spawn(command, stdin=PIPE)
        self.policy = {}
        self.identity = self.ask("identify_workspace", {})[0]["workspace_id"]

    def ask(self, name, fields):
        payload = msgpack.packb([name, fields])
        self.process.stdin.write(struct.pack(">I", len(payload)) + payload)
        self.process.stdin.flush()
        read, frames = self.process.stdout.read, []
        while True:
            kind, body = msgpack.unpackb(read(int.from_bytes(read(4), "big")))
            if kind == "failure_frame":
                assert not frames and body["message"] and body["remedy"]
                return body["code"]
            if kind == "done":
                return frames
            frames.append(body)

    def about(self, name, path, shape):
        policy = {"name": "test", "json": json.dumps(self.policy).encode()}
        reply = self.ask(name, {"policy": policy, "workspace_id": self.identity, "path": os.fsencode(path)})
        return reply if isinstance(reply, str) else shape(reply)

    def read(self, path):
        return self.about("read_file", path, lambda frames: b"".join(each["data"] for each in frames[1:]))

    def stat(self, path):
        return self.about("stat_path", path, lambda frames: (frames[0]["kind"], frames[0].get("size", 0)))

    def names(self, path=""):
        return self.about("list_directory", path, lambda frames: [each["name"] for each in frames])


@pytest.fixture
def reader(box):
    return Reader(box)


def test_files_and_directories(box, reader):
    large = os.urandom(2_500_001)
    box.write({"d/empty": "", "d/e/f": "text"})
    (box / "d/large").write_bytes(large)
    (box / os.fsdecode(b"d/\xff")).write_text("odd")
    assert [reader.read(path) for path in ("d/large", "d/empty", b"d/\xff")] == [large, b"", b"odd"]
    assert [reader.stat(path) for path in ("d/e/f", "d", "", ".")] == [("file", 4)] + [("directory", 0)] * 3
    assert reader.names("d") == ["e", "empty", "large", b"\xff"]


def test_failures_have_the_names_that_callers_know(box, reader):
    box.write({"d/f": "1", "locked": "1"})
    (box / "locked").chmod(0)
    paths = "missing", "missing/f", "d", "d/f/g", "locked"
    assert [reader.read(path) for path in paths] == ["ENOENT", "ENOENT", "EISDIR", "ENOTDIR", "EACCES"]
    assert reader.names("d/f") == "ENOTDIR"
    with (box / "d/f").open("a"):
        assert (reader.read("d/f"), reader.stat("d/f")) == ("EBUSY", ("file", 1))
    assert reader.read("d/f") == b"1"
    reader.policy = {"limits": {"fileBytes": 1}}
    box.write({"two": "12"})
    assert (reader.read("d/f"), reader.read("two")) == (b"1", "limit")
    reader.policy = {"frobnicate": 1}
    assert reader.read("d/f") == "policy"


def test_bad_paths_links_and_devices_are_refused(box, reader):
    box.shell("mkdir d; echo 1 | tee f d/f one; ln one two; ln -s f link; ln -s d dir; mkfifo pipe")
    box.write({".ycode-sandbox-x": "1"})
    bad = ["../project/f", "d/../f", "d//f", "d/", "./f", str(box / "f"), "f\0", "\0", "x/" * 20_000 + "f"]
    for path in [*bad, ".ycode-sandbox-x", "link", "dir", "dir/f", "one", "pipe"]:
        assert {reader.read(path), reader.stat(path), reader.names(path)} == {"denied"}, path[:20]
    assert reader.names() == ["d", "f"]


def test_hidden_by_name_content_or_policy(box, reader):
    box.write({".env": "s", ".ssh/a": "s", "a.pem": KEY, ".npmrc": "_authToken=s", "private/f": "s"})
    box.write({".env.example": "1", "public.pem": "1", "node_modules/p/a.key": "1"})
    reader.policy = {"filesystem": {"denyRead": ["private/"]}}
    for path in ".env", ".env.missing", ".ssh", ".ssh/a", ".ssh/missing", "a.pem", ".npmrc", "private/f":
        assert {reader.read(path), reader.stat(path)} == {"hidden"}, path
    assert reader.names() == [".env.example", "node_modules", "public.pem"]
    assert (reader.names("private"), reader.read("node_modules/p/a.key")) == ("hidden", b"1")
    reader.policy = {"filesystem": {"allowRead": [".env"]}}
    assert (reader.read(".env"), reader.read("private/f")) == (b"s", b"s")


def test_git_credentials_are_left_out(box, reader):
    box.write({".git/config": '[remote "o"]\n\turl = https://me:token@example.org/r\n'})
    clean = b'[remote "o"]\n\turl = https://example.org/r\n'
    assert (reader.read(".git/config"), reader.stat(".git/config")) == (clean, ("file", len(clean)))
    assert reader.names(".git") == ["config"]


def test_the_target_of_a_hidden_link_is_hidden_from_the_moment_of_the_link(box, reader):
    box.write({"conf/a": "s", "conf/b": "s", "conf/c": KEY, "conf/d": "s", "conf/e": "1", "keys/k": "s"})
    (box / ".aws").mkdir()
    steps = {
        "conf/a": "ln -s conf/a .env",
        "conf/b": "ln -s ../conf/b .aws/any-name",
        "conf/c": "ln -s conf/c x.pem; ln -s conf/e y.pem",
        "conf/d": "rm conf/a; ln -s d conf/a",
        "keys/k": "mkdir ../new; ln -s ../keys ../new/.env.d; mv ../new .",
    }
    for path, script in steps.items():
        assert isinstance(reader.read(path), bytes)
        box.shell(script)
        assert {reader.read(path), reader.stat(path)} == {"hidden"}, script
    assert (reader.names("conf"), reader.names()) == (["e"], ["conf", "new"])


def test_another_directory_at_the_path_gets_nothing(box, reader):
    box.write({"f": "1"})
    box.shell("cd ..; mv project old; cp -a old project")
    second = Reader(box)
    second.identity = reader.identity
    for each in reader, second:
        assert {each.read("f"), each.stat("f"), each.names()} == {"workspace-replaced"}


def test_links_are_followed_through_moves_modes_and_many_changes(box, reader):
    box.write({"a/b/f": "1", "one": "s", "two": "s", "three": "s"})
    box.shell("mkdir closed; ln -s ../two closed/.env; chmod 0 closed")
    assert reader.read("one") == b"s"
    box.shell("mv a c")
    assert reader.read("one") == b"s"
    box.shell("ln -s ../../one c/b/.env; chmod 755 closed")
    assert (reader.read("one"), reader.read("two")) == ("hidden", "hidden")
    box.shell("rm c/b/.env; seq 3000 | xargs mkdir; ln -s ../three 3000/.env")
    assert (reader.read("one"), reader.read("three")) == (b"s", "hidden")
