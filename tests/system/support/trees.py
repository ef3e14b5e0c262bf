"""Builds, reads and removes directory trees of any depth and with any modes."""

import hashlib
import json
import os
import stat
import subprocess
import sys
from typing import NamedTuple

SHOWN_WHOLE = 200


class Entry(NamedTuple):
    kind: str
    mode: int
    content: str


def write(root, files):
    """A name that ends in a slash is a directory."""
    for name, content in files.items():
        path = root / name
        if name.endswith("/"):
            path.mkdir(parents=True, exist_ok=True)
        else:
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(os.fsencode(content))


def _entry(parent, name):
    status = os.lstat(name, dir_fd=parent)
    mode = stat.S_IMODE(status.st_mode)
    if stat.S_ISDIR(status.st_mode):
        return Entry("directory", mode, "")
    if stat.S_ISLNK(status.st_mode):
        return Entry("symlink", 0, os.readlink(name, dir_fd=parent))
    if not stat.S_ISREG(status.st_mode):
        return Entry("special", mode, "")
    with open(os.open(name, os.O_RDONLY, dir_fd=parent), "rb") as file:
        if status.st_size <= SHOWN_WHOLE:
            return Entry("file", mode, os.fsdecode(file.read()))
        return Entry("file", mode, hashlib.sha256(file.read()).hexdigest())


def _walk(root):
    # One descriptor that steps down and up, since a path may pass PATH_MAX.
    here = os.open(root, os.O_RDONLY)

    def step(name):
        nonlocal here
        left, here = here, os.open(name, os.O_RDONLY, dir_fd=here)
        os.close(left)

    tree, stack = {}, [("", os.listdir(here))]
    try:
        while stack:
            prefix, names = stack[-1]
            if not names:
                stack.pop()
                step("..")
                continue
            name = names.pop()
            entry = tree[prefix + name] = _entry(here, name)
            if entry.kind == "directory":
                step(name)
                stack.append((f"{prefix}{name}/", os.listdir(here)))
    finally:
        os.close(here)
    return tree


def snapshot(root):
    """Maps each path below `root` to its Entry."""
    try:
        return _walk(root)
    except PermissionError:
        # A chmod would count as an edit. In a user namespace we can read all that is ours.
        text = subprocess.check_output(["unshare", "--map-root-user", sys.executable, __file__, root])
        return {path: Entry(*entry) for path, entry in json.loads(text).items()}


def differences(before, after):
    """The (path, op, kind) of the changes that lead from one snapshot to the other."""
    return {
        (path, "create" if path not in before else "update", entry.kind)
        for path, entry in after.items()
        if before.get(path) != entry
    } | {(path, "delete", entry.kind) for path, entry in before.items() if path not in after}


def holding(root, content):
    """The regular files below `root` whose whole content is this short text."""
    return [root / path for path, entry in snapshot(root).items() if entry[::2] == ("file", content)]


def remove(root):
    if subprocess.run(["rm", "-rf", root], stderr=subprocess.DEVNULL, check=False).returncode:
        # A drafter may still be removing its last draft.
        subprocess.run(["chmod", "-fR", "u+rwx", root], check=False)
        subprocess.run(["rm", "-rf", root], check=True)


if __name__ == "__main__":
    json.dump(_walk(sys.argv[1]), sys.stdout)
