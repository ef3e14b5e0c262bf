"""A named draft that lives on: a run in it, and the commit of part of it."""

from pathlib import Path

from tests.crash import mixed, tree
from tests.crash.product import Product, require, shell, spawn
from tests.crash.workload import Promise, Workload, require_effect, require_tree

_NAME = "work"
_TEXT = "seq 40 > text"
_FIRST_HUNK, _LAST_HUNK = "sed -i 's/^2$/two/' text", "sed -i 's/^39$/late/' text"
_REST = "echo rest > fresh-tree/rest; rm untouched"
_AGAIN = (
    "rm -r fresh-tree; mkdir doomed; echo again | tee src/edited doomed/file > src/newer; mv was-file moved"
)


def _run(script: str) -> tuple[str, ...]:
    return ("run", "--draft", _NAME, "--", "sh", "-ec", script)


def _require_view(product: Product) -> None:
    """A run sees what a commit then writes."""
    listing = "find . -type f | sort | xargs cksum; find . -printf '%p %y %m %l\\n' | sort"
    product.must("changes", _NAME)
    with product.able_to_run():
        shown = product.must(*_run(listing)).output
    product.must("commit", _NAME)
    written = spawn(["/bin/sh", "-ec", f'cd "$0"; {listing}', product.workspace], product.home).output
    require(written == shown, f"a run in the draft saw {shown}")


class PartCommit(Workload):
    def __init__(self, scratch: Path) -> None:
        self.before = mixed.expected(scratch, _TEXT)
        self.after = mixed.expected(scratch, _TEXT, mixed.EDIT, _FIRST_HUNK)
        self._whole = mixed.expected(scratch, _TEXT, mixed.EDIT, _FIRST_HUNK, _LAST_HUNK, _REST)

    def prepare(self, product: Product) -> None:
        mixed.create(product.workspace)
        shell(_TEXT, product.workspace)
        product.must(*_run(mixed.EDIT))
        paths = [change["path"] for change in product.must("changes", _NAME).value["changes"]]
        product.must(*_run(f"{_FIRST_HUNK}; {_LAST_HUNK}; {_REST}"))
        hunk = product.must("hunks", _NAME, "--only=text").value[0]["hunks"][0]["id"]
        only = [f"--only={path}" for path in paths]
        self.command = ("commit", _NAME, *only, "--except=fresh-tree/rest", f"--hunk={hunk}")

    def check_history(self, product: Product, done: bool, promise: Promise) -> None:
        left = {change["path"] for change in product.must("changes", _NAME).value["changes"]}
        require((left == {"fresh-tree/rest", "text", "untouched"}) == done, f"the draft has {sorted(left)}")

    def check_onwards(self, product: Product, done: bool) -> None:
        _require_view(product)
        require_tree(tree.read(product.workspace), "after committing the rest", self._whole)
        require_effect(product, ("undo",), self.after if done else self.before)


class NamedRun(Workload):
    """A power cut may take the run that was not yet reported, and never the earlier ones."""

    command = _run(_AGAIN)

    def __init__(self, scratch: Path) -> None:
        self.before = self.after = mixed.expected(scratch)
        self._without = mixed.expected(scratch, mixed.EDIT)
        self._with = mixed.expected(scratch, mixed.EDIT, _AGAIN)

    def prepare(self, product: Product) -> None:
        mixed.create(product.workspace)
        product.must(*_run(mixed.EDIT))

    def check_history(self, product: Product, done: bool, promise: Promise) -> None:
        _require_view(product)
        allowed = [self._with] if promise is Promise.DONE else [self._without, self._with]
        require_tree(tree.read(product.workspace), "after committing the draft", *allowed)

    def check_onwards(self, product: Product, done: bool) -> None:
        product.must("maintain", "cleanup")
