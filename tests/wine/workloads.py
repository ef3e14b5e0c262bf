"""A transaction with every kind of operation that Windows has, and its undo."""

import tempfile
from pathlib import Path

from tests.crash import transactions, tree
from tests.crash.product import Product, require, shell
from tests.crash.workload import require_tree

PROJECT = """
mkdir -p src/deep doomed/inner was-directory
for name in untouched src/edited src/deep/edited src/deleted case frozen linked was-file \\
    doomed/file doomed/inner/file was-directory/file zz-edited
do echo old > $name
done
ln linked other-name
chmod 444 frozen
"""

# The last is a replacement, so that the last rename of a commit is the one that ends a gap.
_WRITTEN = r"src\edited src\deep\edited src\created linked CASE frozen fresh\inner\file was-file\file "
_WRITTEN += "was-directory zz-edited"

EDIT = "& ".join(
    [
        r"attrib -r frozen & del src\deleted was-file linked case",
        r"rmdir /s /q doomed & rmdir /s /q was-directory & mkdir fresh\inner & mkdir was-file",
        *(f"echo new>{name}" for name in _WRITTEN.split()),
        "attrib +r frozen",
    ]
)

_SAME_EDIT = f"""
rm -rf src/deleted was-file linked case frozen doomed was-directory
mkdir -p fresh/inner was-file
for name in {_WRITTEN.replace(chr(92), "/")}; do printf 'new\\r\\n' > $name; done
chmod 444 frozen
"""


def read(root: Path) -> tree.Tree:
    """Of a mode, Windows sees only whether a file is read-only."""
    return {
        path: tree.Entry("d" if entry.mode[0] == "d" else entry.mode[:3], entry.content, {})
        for path, entry in tree.read(root).items()
    }


def _made_by(scratch: Path, *scripts: str) -> tree.Tree:
    with tempfile.TemporaryDirectory(dir=scratch) as plain:
        shell("\n".join(scripts), Path(plain))
        return read(Path(plain))


def _require_effect(product: Product, command: str, wanted: tree.Tree) -> None:
    product.must(command)
    require_tree(read(product.workspace), f"after a later {command}", wanted)


class Commit(transactions.Commit):
    def __init__(self, scratch: Path) -> None:
        self.before, self.after = _made_by(scratch, PROJECT), _made_by(scratch, PROJECT, _SAME_EDIT)

    def read_tree(self, product: Product) -> tree.Tree:
        return read(product.workspace)

    def prepare(self, product: Product) -> None:
        shell(PROJECT, product.workspace)
        product.must("run", "--", "cmd.exe", "/d", "/s", "/c", EDIT)
        changed = {change["path"] for change in product.must("changes").value["changes"]}
        paths = self.before.keys() | self.after.keys()
        wanted = {path for path in paths if self.before.get(path) != self.after.get(path)}
        require(changed == wanted, f"the edit changed {sorted(changed)}")

    def check_onwards(self, product: Product, done: bool) -> None:
        if not done:
            _require_effect(product, "commit", self.after)
        require(not product.must("drafts").value, "a committed draft is still open")
        _require_effect(product, "undo", self.before)


class Undo(transactions.Undo):
    def __init__(self, scratch: Path) -> None:
        self._commit = Commit(scratch)
        self.before, self.after = self._commit.after, self._commit.before

    def read_tree(self, product: Product) -> tree.Tree:
        return read(product.workspace)

    def prepare(self, product: Product) -> None:
        self._commit.prepare(product)
        product.must("commit")

    def check_onwards(self, product: Product, done: bool) -> None:
        if not done:
            _require_effect(product, "undo", self.after)
        _require_effect(product, "redo", self.before)
