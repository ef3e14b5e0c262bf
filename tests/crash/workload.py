"""One command of the product that gets interrupted, and what must hold afterwards."""

from abc import ABC, abstractmethod
from enum import Enum

from tests.crash import tree
from tests.crash.product import Product, Violation


class Promise(Enum):
    """What the person was told before the interruption."""

    NOTHING = "nothing"
    DONE = "it was done"
    NOT_DONE = "it was not done"


class Workload(ABC):
    command: tuple[str, ...]
    # The workspace without the command's effect, and with it.
    before: tree.Tree
    after: tree.Tree
    # How far the roles' clocks run ahead. Only those with injected faults can be told to.
    days_ahead = 0

    @abstractmethod
    def prepare(self, product: Product) -> None:
        """Leads from an empty workspace to where the command starts."""

    def just_before(self, product: Product) -> None:  # noqa: B027
        """Does what must not have reached the disk when the command starts."""

    @abstractmethod
    def check_history(self, product: Product, done: bool, promise: Promise) -> None:
        """The state root must tell the same story as the workspace."""

    @abstractmethod
    def check_onwards(self, product: Product, done: bool) -> None:
        """The person can go on from here. This changes the workspace."""

    def check_uninterrupted(self, product: Product) -> None:  # noqa: B027
        """Shows that the command does the work that the workload is meant to interrupt."""

    def read_tree(self, product: Product) -> tree.Tree:
        return tree.read(product.workspace)

    def is_mixed(self, product: Product) -> bool:
        return tree.without_reserved(self.read_tree(product)) not in (self.before, self.after)

    def _allowed(self, promise: Promise) -> list[tree.Tree]:
        return {Promise.DONE: [self.after], Promise.NOT_DONE: [self.before]}.get(
            promise, [self.before, self.after]
        )

    def check_promise(self, product: Product, promise: Promise, answer: str) -> None:
        """An answer holds at once, not only after recovery."""
        if promise is not Promise.NOTHING:
            require_tree(tree.without_reserved(self.read_tree(product)), answer, *self._allowed(promise))

    def check(self, product: Product, promise: Promise, *, thorough: bool) -> None:
        product.must("maintain", "recover")
        found = self.read_tree(product)
        require_tree(found, "after recovery", *self._allowed(promise))
        done = found == self.after
        self.check_history(product, done, promise)
        product.must("maintain", "verify")
        if thorough:
            self.check_onwards(product, done)


def require_tree(found: tree.Tree, when: str, *wanted: tree.Tree) -> None:
    if found not in wanted:
        raise Violation(f"{when}: {tree.difference(found, *wanted)}")


def require_effect(product: Product, command: tuple[str, ...], wanted: tree.Tree) -> None:
    product.must(*command)
    require_tree(tree.read(product.workspace), f"after a later {command[0]}", wanted)
