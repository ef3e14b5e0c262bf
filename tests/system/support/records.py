"""Reads and writes the stored record format, independently of the product."""

import hashlib
import struct

import msgpack

MAGIC = b"YCodeSB\n"
START = 48
OVERHEAD = 40


def files(directory):
    """The record files below a directory."""
    found = [path for path in directory.rglob("*") if path.is_file() and path.read_bytes().startswith(MAGIC)]
    assert found
    return sorted(found)


def spans(data):
    """Where each record starts and ends."""
    start = START
    while start < len(data):
        end = start + int.from_bytes(data[start : start + 4], "big") + OVERHEAD
        yield start, end
        start = end


def read(path):
    """The [name, fields] of each record, after checking the chain."""
    data, messages = path.read_bytes(), []
    for start, end in spans(data):
        payload = data[start + 4 : end - 36]
        assert hashlib.sha256(data[start - 36 : start - 4] + payload).digest() == data[end - 36 : end - 4]
        messages.append(msgpack.unpackb(payload, unicode_errors="surrogateescape"))
    return messages


def rewrite(path, messages):
    """Replaces the records, with a chain that is valid."""
    data = path.read_bytes()[:START]
    for message in messages:
        payload = msgpack.packb(message, unicode_errors="surrogateescape")
        length = struct.pack(">I", len(payload))
        data += length + payload + hashlib.sha256(data[-36:-4] + payload).digest() + length
    path.write_bytes(data)


def file_of(directory, name):
    """The one file below a directory whose first record has this name."""
    (path,) = (path for path in files(directory) if [kind for kind, _ in read(path)[:1]] == [name])
    return path


def overwrite(path, offset, data):
    with path.open("r+b") as file:
        file.seek(offset)
        file.write(data)


def flip(path, offset):
    overwrite(path, offset, bytes([path.read_bytes()[offset] ^ 1]))


def set_version(path, version):
    overwrite(path, len(MAGIC), struct.pack(">I", version))
