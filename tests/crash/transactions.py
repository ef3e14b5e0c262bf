"""The mixed transaction: its commit, its undo and its redo."""

from pathlib import Path

from tests.crash import mixed, tree
from tests.crash.product import Product, require, shell
from tests.crash.workload import Promise, Workload, require_effect, require_tree

RUN_EDIT = ("run", "--", "sh", "-ec", mixed.EDIT)


class Commit(Workload):
    command: tuple[str, ...] = ("commit",)
    project, edit = mixed.PROJECT, mixed.EDIT

    def __init__(self, scratch: Path) -> None:
        self.before = tree.made_by(scratch, self.project)
        self.after = tree.made_by(scratch, self.project, self.edit)

    def prepare(self, product: Product) -> None:
        shell(self.project, product.workspace)
        product.must("run", "--", "sh", "-ec", self.edit)

    def check_history(self, product: Product, done: bool, promise: Promise) -> None:
        states = product.states()
        allowed = [["committed"]] if done else [[], ["aborted"]]
        require(states in allowed, f"the tree is {'new' if done else 'old'}, but the log says {states}")

    def check_onwards(self, product: Product, done: bool) -> None:
        if not done:
            require_effect(product, self.command, self.after)
        require(not product.must("drafts").value, "a committed draft is still open")
        require_effect(product, ("undo",), self.before)


class PlainCommit(Commit):
    """Sets no mode. The flush after a mode would also carry the swaps to the disk, and hide a missing one."""

    project = "mkdir src; echo old > src/edited; echo old > deleted"
    edit = "echo new > src/edited; echo new > src/created; rm deleted"


class BulkCommit(Commit):
    """Enough files and directories to be linked from the draft, and flushed with their file system."""

    project = "for n in $(seq 33); do mkdir d$n; echo old > d$n/file; done"
    edit = "for n in $(seq 33); do echo new $n > d$n/file; done; echo new > created"


class TreeCommit(Commit):
    """Enough entries for new directories to be filled in their slots, and published whole."""

    project = "mkdir src; echo old > src/edited"
    edit = (
        "echo new > src/edited; mkdir -p src/new/empty top/a/b; ln -s a top/link;"
        "for n in $(seq 8); do for d in src/new top top/a top/a/b; do echo $d $n > $d/f$n; done; done;"
        "chmod 555 top/a/b"
    )


class ClosedCommit(Commit):
    """Paths that their owner cannot read are opened up before the check, under a plan of their own."""

    project = "mkdir shut; echo old > shut/file; echo old > unreadable; chmod 200 unreadable"
    edit = "echo new > unreadable; echo new > shut/file; chmod 100 shut"

    def check_onwards(self, product: Product, done: bool) -> None:
        """Opening the file up changes its ctime before its digest can be taken.

        After an interruption in between, nothing can show that it is unedited, so it has to conflict.
        """
        if not done:
            reply = product.ysb(*self.command)
            require_tree(self.read_tree(product), f"after {reply}", self.before if reply.code else self.after)
            if reply.code:
                refusal = reply.error, reply.value["error"].get("paths")
                require(refusal == ("conflict", ["unreadable"]), f"committing again gave {reply}")
                return
        super().check_onwards(product, True)


class Undo(Workload):
    command: tuple[str, ...] = ("undo",)
    earlier: tuple[str, ...] = ("commit",)
    reverse = "redo"
    state_before, state_after = "committed", "undone"

    def __init__(self, scratch: Path) -> None:
        self.before, self.after = mixed.expected(scratch, mixed.EDIT), mixed.expected(scratch)

    def prepare(self, product: Product) -> None:
        mixed.create(product.workspace)
        product.must(*RUN_EDIT)
        for step in self.earlier:
            product.must(step)

    def check_history(self, product: Product, done: bool, promise: Promise) -> None:
        states, wanted = product.states(), self.state_after if done else self.state_before
        require(states == [wanted], f"the tree is {wanted}, but the log says {states}")

    def check_onwards(self, product: Product, done: bool) -> None:
        if not done:
            require_effect(product, self.command, self.after)
        require_effect(product, (self.reverse,), self.before)


class Redo(Undo):
    command = ("redo",)
    earlier = ("commit", "undo")
    reverse = "undo"
    state_before, state_after = "undone", "committed"

    def __init__(self, scratch: Path) -> None:
        super().__init__(scratch)
        self.before, self.after = self.after, self.before
