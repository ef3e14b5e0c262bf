"""What a directory tree holds, as a value that can be compared."""

import os
import shutil
import stat
from pathlib import Path
from typing import NamedTuple

from tests.crash import namespace
from tests.crash.product import shell

RESERVED = ".ycode-sandbox-"


class Entry(NamedTuple):
    mode: str
    content: bytes
    attributes: dict[str, bytes]


Tree = dict[str, Entry]


def _entry(path: str) -> Entry:
    mode = os.lstat(path).st_mode
    if stat.S_ISLNK(mode):
        return Entry("link", os.fsencode(os.readlink(path)), {})
    attributes = {name: os.getxattr(path, name) for name in os.listxattr(path) if name.startswith("user.")}
    if not stat.S_ISREG(mode):
        return Entry(stat.filemode(mode), b"", attributes)
    with open(path, "rb", buffering=0) as file:
        return Entry(stat.filemode(mode), file.read(), attributes)


def read(root: Path) -> Tree:
    tree, pending = {}, ["."]
    while pending:
        path = pending.pop()
        tree[path] = _entry(f"{root}/{path}")
        if tree[path].mode.startswith("d"):
            pending += [f"{path}/{name}".removeprefix("./") for name in os.listdir(f"{root}/{path}")]
    return tree


def made_by(scratch: Path, *scripts: str) -> Tree:
    """What these scripts leave in a plain directory, without the product."""
    plain = namespace.user_directory(scratch / "plain")
    shell("\n".join(scripts), plain)
    made = read(plain)
    shutil.rmtree(plain)
    return made


def without_reserved(tree: Tree) -> Tree:
    return {path: entry for path, entry in tree.items() if RESERVED not in path}


def _describe(entry: Entry | None) -> str:
    if entry is None:
        return "nothing"
    return f"{entry.mode} {len(entry.content)}:{entry.content[:12]!r} {entry.attributes or ''}".rstrip()


def difference(found: Tree, *wanted: Tree) -> str:
    """From the nearest of the wanted trees."""

    def paths_unlike(other: Tree) -> list[str]:
        return sorted(path for path in found.keys() | other.keys() if found.get(path) != other.get(path))

    nearest = min(wanted, key=lambda other: len(paths_unlike(other)))
    return "; ".join(
        f"{path} is {_describe(found.get(path))}, not {_describe(nearest.get(path))}"
        for path in paths_unlike(nearest)[:4]
    )
