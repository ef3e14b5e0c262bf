"""The read bridge's Python client. In a run with the bridge:

with ycode_sandbox_bridge.connect() as workspace:
    content = workspace.read_file("src/a.py")
"""

from __future__ import annotations

import contextlib
import errno
import hashlib
import io
import os
import socket
import sys
import threading
import time
import uuid
from typing import Any, Iterator, NamedTuple, Union

__all__ = ["BridgeError", "Entry", "Outcome", "Snapshot", "Stat", "Workspace", "connect"]

Path = Union[str, bytes, "os.PathLike[str]", "os.PathLike[bytes]"]
_PAGE_BYTES = 32 * 1024


class Stat(NamedTuple):
    kind: str
    size: int
    mode: int
    mtime_ns: int


class Entry(NamedTuple):
    name: str
    kind: str


class Outcome(NamedTuple):
    request_id: str
    state: str
    code: str | None


class BridgeError(OSError):
    """Also a FileNotFoundError, a PermissionError and so on, where one of those fits.

    `state` is "unknown" if the reply was lost, and `request_id` is None if nothing was sent.
    """

    code: str
    state: str
    request_id: str | None
    remedy: str


class BridgeFileNotFoundError(BridgeError, FileNotFoundError):
    pass


class BridgeIsADirectoryError(BridgeError, IsADirectoryError):
    pass


class BridgeNotADirectoryError(BridgeError, NotADirectoryError):
    pass


class BridgePermissionError(BridgeError, PermissionError):
    pass


_ERRNO = {"hidden": errno.EACCES, "denied": errno.EACCES, "revoked": errno.EACCES, "usage": errno.EINVAL}
_CLASSES: dict[int, type[BridgeError]] = {
    errno.ENOENT: BridgeFileNotFoundError,
    errno.EISDIR: BridgeIsADirectoryError,
    errno.ENOTDIR: BridgeNotADirectoryError,
    errno.EACCES: BridgePermissionError,
}


def _error(
    code: str, message: str, state: str = "failed", request_id: str | None = None, remedy: str = ""
) -> BridgeError:
    number = int(_ERRNO.get(code, getattr(errno, code, errno.EIO)))
    error = _CLASSES.get(number, BridgeError)(number, message)
    error.code, error.state, error.request_id, error.remedy = code, state, request_id, remedy
    return error


# ---- As much of MessagePack as the messages use. A field that is zero or empty is left out.


def _pack(value: Any) -> bytes:
    if isinstance(value, dict):
        fields = [_pack(name) + _pack(each) for name, each in value.items() if each]
        return bytes([0x80 | len(fields)]) + b"".join(fields)
    if isinstance(value, int):
        return b"\xc3" if value is True else b"\xcf" + value.to_bytes(8, "big")
    tag, content = (b"\xdb", value.encode()) if isinstance(value, str) else (b"\xc6", value)
    return tag + len(content).to_bytes(4, "big") + content


def _unpack(frame: io.BytesIO) -> Any:
    def number(power: int, signed: bool = False) -> int:
        return int.from_bytes(frame.read(1 << power), "big", signed=signed)

    tag = frame.read(1)[0]
    if tag < 0x80 or tag >= 0xE0:
        return tag if tag < 0x80 else tag - 0x100
    if tag < 0x90:
        return {_unpack(frame): _unpack(frame) for _ in range(tag & 0x0F)}
    if tag < 0xA0:
        return [_unpack(frame) for _ in range(tag & 0x0F)]
    if tag < 0xC0 or 0xD9 <= tag <= 0xDB:
        return frame.read(tag & 0x1F if tag < 0xC0 else number(tag - 0xD9)).decode()
    if 0xC4 <= tag <= 0xC6:
        return frame.read(number(tag - 0xC4))
    if 0xCC <= tag <= 0xD3:
        return number(tag & 3, signed=tag >= 0xD0)
    raise ValueError(f"the bridge sent a value of the unknown type {tag}")


def _open_pipe(address: str) -> Any:
    """While other clients have taken each of its waiting instances, opening it gives EINVAL."""
    deadline = time.monotonic() + 5
    while True:
        try:
            return open(address, "r+b", buffering=0)
        except OSError as error:
            if error.errno != errno.EINVAL or time.monotonic() > deadline:
                raise
        time.sleep(0.001)


def _open_stream(address: str) -> Any:
    if sys.platform == "win32":
        return _open_pipe(address)
    with socket.socket(socket.AF_UNIX) as connection:
        connection.settimeout(None)
        connection.connect(address)
        return open(connection.detach(), "r+b", buffering=0)


def _check_counts(**counts: int | None) -> None:
    for name, count in counts.items():
        if count is not None and (type(count) is not int or not 0 <= count < 1 << 62):
            raise _error("usage", f"{name} has to be a whole number, zero or more")


def _check_digest(first: dict[str, Any], digest: bytes) -> None:
    if digest != first["digest"]:
        raise _error("damaged", "the content does not have its SHA-256", request_id=first["request_id"])


def _stat_of(reply: dict[str, Any]) -> Stat:
    return Stat(reply["kind"], reply.get("size", 0), reply.get("mode", 0), reply.get("mtime", 0))


def _entries_of(listing: bytes) -> tuple[list[Entry], bytes]:
    *whole, rest = listing.split(b"\0")
    return [Entry(os.fsdecode(each[1:]), "directory" if each[:1] == b"d" else "file") for each in whole], rest


class Workspace:
    """Threads may share one. After a fork the child makes a connection of its own."""

    def __init__(self) -> None:
        self._closed = False
        self._calls = threading.local()
        self._lock, self._pid = threading.Lock(), os.getpid()
        self._stream: Any = None
        self._connect()

    def __enter__(self) -> Workspace:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @property
    def last_request_id(self) -> str | None:
        """Of this thread's latest call."""
        return getattr(self._calls, "request_id", None)

    def read_file(self, path: Path, offset: int = 0, length: int | None = None) -> bytes:
        _check_counts(offset=offset, length=length)
        # On the wire a length of 0 is all the rest.
        first = self._ask(
            "readFile", path=os.fsencode(path), offset=offset, length=1 if length == 0 else length
        )
        return self._gather(first, offset, length, first.get("data", b""))

    def stat(self, path: Path) -> Stat:
        return _stat_of(self._ask("stat", path=os.fsencode(path)))

    def readdir(self, path: Path = "") -> list[Entry]:
        first = self._ask("readdir", path=os.fsencode(path))
        return _entries_of(self._gather(first, 0, None, first.get("data", b"")))[0]

    def readdir_pages(self, path: Path = "", page_bytes: int = _PAGE_BYTES) -> Iterator[list[Entry]]:
        """Pages of one listing, each with about this many bytes of names."""
        first = self._ask("readdir", path=os.fsencode(path), length=1, keep=True)
        with Snapshot(self, first) as listing:
            digest, rest, size, step = hashlib.sha256(), b"", listing.stat.size, page_bytes or _PAGE_BYTES
            _check_counts(page_bytes=step)
            for offset in range(0, size, step):
                piece = self._gather(first, offset, step)
                digest.update(piece)
                if offset + step >= size:
                    _check_digest(first, digest.digest())
                entries, rest = _entries_of(rest + piece)
                if entries:
                    yield entries

    def open(self, path: Path) -> Snapshot:
        return Snapshot(self, self._ask("readFile", path=os.fsencode(path), length=1, keep=True))

    def query(self, request_id: str) -> Outcome:
        try:
            request_id = str(uuid.UUID(str(request_id)))
        except ValueError:
            raise _error("usage", "a request id is a UUID") from None
        reply = self._ask("query", request_id=request_id)
        return Outcome(request_id, reply.get("queried", "unknown"), reply.get("queried_code"))

    def close(self) -> None:
        self._closed = True
        self._disconnect()

    def _disconnect(self) -> None:
        stream, self._stream = self._stream, None
        if stream:
            stream.close()

    def _connect(self) -> None:
        address = os.environ.get("YCODE_SANDBOX_BRIDGE_ADDRESS")
        if not address:
            remedy = "Start the run with --bridge workspace-read, and pass that variable on."
            raise _error("no-bridge", "YCODE_SANDBOX_BRIDGE_ADDRESS is not set", remedy=remedy)
        try:
            self._stream = _open_stream(address)
            self._limits = self._receive()
        except (OSError, EOFError) as cause:
            self._disconnect()
            raise _error(
                "no-bridge", "the bridge is not there, or has too many connections already"
            ) from cause

    def _read(self, size: int) -> bytes:
        pieces = []
        while size:
            pieces.append(self._stream.read(size))
            if not pieces[-1]:
                raise EOFError
            size -= len(pieces[-1])
        return b"".join(pieces)

    def _receive(self) -> dict[str, Any]:
        fields: dict[str, Any] = _unpack(io.BytesIO(self._read(int.from_bytes(self._read(4), "big"))))[1]
        return fields

    def _request(self, operation: str, **args: Any) -> tuple[str, bytes]:
        request_id = str(uuid.uuid4())
        fields = {"version": 1, "request_id": request_id, "operation": operation, "args": args}
        message = b"\x92" + _pack("bridge_request") + _pack(fields)
        if len(message) > self._limits["request_bytes"]:
            raise _error("limit", "the path is too long for limits.bridgeRequestBytes", "denied")
        return request_id, len(message).to_bytes(4, "big") + message

    def _exchange(self, requests: list[tuple[str, bytes]]) -> list[dict[str, Any]]:
        if self._closed:
            raise _error("channel-closed", "the connection to the bridge is closed")
        if self._pid != os.getpid():
            self._lock, self._pid = threading.Lock(), os.getpid()
            self._disconnect()
        replies: dict[str, dict[str, Any]] = {}
        with self._lock:
            if not self._stream:
                self._connect()
            try:
                with contextlib.suppress(ConnectionError, EOFError):
                    unsent = b"".join(frame for _, frame in requests)
                    while unsent:
                        unsent = unsent[self._stream.write(unsent) :]
                    while len(replies) < len(requests):
                        reply = self._receive()
                        replies[reply["request_id"]] = reply
            finally:
                if len(replies) < len(requests):  # what comes next would be the rest of these
                    self._disconnect()
        lost = {"code": "channel-closed", "message": "the bridge went away before it answered"}
        for request_id, _ in requests:
            reply = replies.get(request_id, lost)
            if reply.get("state") != "succeeded":
                message, remedy = (os.fsdecode(reply.get(name, "")) for name in ("message", "remedy"))
                raise _error(reply["code"], message, reply.get("state", "unknown"), request_id, remedy)
        return [replies[request_id] for request_id, _ in requests]

    def _ask(self, operation: str, **args: Any) -> dict[str, Any]:
        self._calls.request_id = None
        request = self._request(operation, **args)
        self._calls.request_id = request[0]
        return self._exchange([request])[0]

    def _gather(self, first: dict[str, Any], offset: int, length: int | None, head: bytes = b"") -> bytes:
        """Bytes of the snapshot that `first` tells of. `head` has those that came with it."""
        size, step, concurrent = first.get("size", 0), self._limits["chunk_bytes"], self._limits["concurrent"]
        end = size if length is None else min(size, offset + length)
        pieces, starts = [head[:length]], range(offset + len(head), end, step)
        for index in range(0, len(starts), concurrent):
            wanted = [(start, min(step, end - start)) for start in starts[index : index + concurrent]]
            requests = [
                self._request("readChunk", snapshot=first["snapshot"], offset=at, length=n)
                for at, n in wanted
            ]
            for (at, count), reply in zip(wanted, self._exchange(requests)):
                got = reply["snapshot"], reply["digest"], reply.get("offset", 0), len(reply.get("data", b""))
                if got != (first["snapshot"], first["digest"], at, count):
                    raise _error(
                        "damaged", "a chunk is not the one that was asked for", request_id=reply["request_id"]
                    )
                pieces.append(reply["data"])
        content = b"".join(pieces)
        if len(content) == size:
            _check_digest(first, hashlib.sha256(content).digest())
        return content


class Snapshot:
    """One version of a file, which stays as it is until it is closed."""

    def __init__(self, workspace: Workspace, first: dict[str, Any]) -> None:
        self._workspace, self._first = workspace, first
        self.stat = _stat_of(first)
        self.sha256: str = first["digest"].hex()

    def __enter__(self) -> Snapshot:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def read(self, offset: int = 0, length: int | None = None) -> bytes:
        _check_counts(offset=offset, length=length)
        return self._workspace._gather(self._first, offset, length)

    def close(self) -> None:
        with contextlib.suppress(BridgeError):  # one that cannot be released expires
            self._workspace._exchange([self._workspace._request("release", snapshot=self._first["snapshot"])])


def connect() -> Workspace:
    return Workspace()
