"""Workloads that include the run, whose files nobody has flushed yet."""

from pathlib import Path

from tests.crash import mixed, tree
from tests.crash.product import Product, require, shell
from tests.crash.transactions import RUN_EDIT, Commit
from tests.crash.workload import Promise, Workload, require_effect, require_tree

# A new file, since ext4 and XFS hurry to the disk one that was truncated or renamed over another.
_SAVE = "seq 3000 > src/saved"
_EDIT = mixed.EDIT + "echo 'new src/saved' > src/saved"


def _check_left_drafts(product: Product, old: tree.Tree, new: tree.Tree) -> None:
    """A draft that a power cut caught is whole, or is refused as damaged."""
    for draft in product.must("drafts").value:
        reply = product.ysb("commit", draft["id"])
        require(reply.code == 0 or reply.error == "damaged", f"committing the draft gave {reply}")
        require_tree(tree.read(product.workspace), f"after {reply}", old if reply.code else new)


class KeptDraft(Workload):
    command = RUN_EDIT

    def __init__(self, scratch: Path) -> None:
        self.before = self.after = mixed.expected(scratch)
        self._committed = mixed.expected(scratch, mixed.EDIT)

    def prepare(self, product: Product) -> None:
        mixed.create(product.workspace)
        product.must("run", "--", "true")

    def check_history(self, product: Product, done: bool, promise: Promise) -> None:
        if promise is Promise.DONE:
            require_effect(product, ("commit",), self._committed)
        else:
            _check_left_drafts(product, self.before, self._committed)

    def check_onwards(self, product: Product, done: bool) -> None:
        product.must("maintain", "cleanup")


class FreshSave(Commit):
    """`run --commit` on a new state root, replacing a file that the person saved a moment ago."""

    command = ("run", "--commit", "--", "sh", "-ec", _EDIT)

    def __init__(self, scratch: Path) -> None:
        self.before, self.after = mixed.expected(scratch, _SAVE), mixed.expected(scratch, _SAVE, _EDIT)

    def prepare(self, product: Product) -> None:
        mixed.create(product.workspace)

    def just_before(self, product: Product) -> None:
        shell(_SAVE, product.workspace)

    def read_tree(self, product: Product) -> tree.Tree:
        """Until the product replaces the file, a power cut may take the save, as it would without us."""
        found = tree.read(product.workspace)
        others = {**found, "src/saved": self.before["src/saved"]}
        replaced = found.get("src/saved") == self.after["src/saved"]
        return others if tree.without_reserved(others) == self.before and not replaced else found

    def check(self, product: Product, promise: Promise, *, thorough: bool) -> None:
        # Only an undo shows whether the save survived in its undo copy.
        super().check(product, promise, thorough=True)

    def check_onwards(self, product: Product, done: bool) -> None:
        if done:
            require_effect(product, ("undo",), self.before)
        elif tree.read(product.workspace) == self.before:
            _check_left_drafts(product, self.before, self.after)
