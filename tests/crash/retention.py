"""A commit that takes history over its cap: old transactions expire, and the journal is compacted."""

import json
from pathlib import Path

from tests.crash import tree
from tests.crash.product import Product, require, shell
from tests.crash.workload import Promise, Workload, require_effect, require_tree

_ALWAYS_KEPT = 10
_FILES = f"for number in $(seq 0 {_ALWAYS_KEPT + 1}); do echo old $number > $number; done"
# Each changes a file of its own, so that they can be undone in any order.
_EDITS = [f"echo new {number} > {number}" for number in range(_ALWAYS_KEPT + 2)]
_UNTRIMMED = ["committed"] * (_ALWAYS_KEPT + 1)
_TRIMMED = ["expired"] * 2 + ["committed"] * (_ALWAYS_KEPT - 1)


class Retention(Workload):
    def __init__(self, scratch: Path) -> None:
        self.before = tree.made_by(scratch, _FILES, *_EDITS[:-1])
        self.after = tree.made_by(scratch, _FILES, *_EDITS)
        self._unedited = tree.made_by(scratch, _FILES)
        self._copies = scratch / "history"
        self._ids: list[str] = []
        policy = scratch / "policy.json"
        policy.write_text(json.dumps({"history": {"bytes": 1}}))
        self._policy = ("--policy", str(policy))
        self.command = ("commit", *self._policy)

    def prepare(self, product: Product) -> None:
        """A settled history can be copied, as long as the workspace stays the same directory."""
        state, copies = product.state_root, self._copies
        if self._ids:
            shell(f"cp -aT {copies}/state {state}; cp -a {copies}/workspace/* .", product.workspace)
        else:
            shell(_FILES, product.workspace)
            for edit in _EDITS[:-1]:
                product.must("run", "--commit", "--", "sh", "-c", edit)
            self._ids = [entry["id"] for entry in reversed(product.must("log").value)]
            shell(
                f"mkdir {copies}; cp -a {state} {copies}/state; cp -a . {copies}/workspace", product.workspace
            )
        product.must("run", "--", "sh", "-c", _EDITS[-1])

    def _earlier_states(self, product: Product, done: bool) -> list[str]:
        """Of the transactions before the interrupted one, oldest first."""
        log = product.must("log").value[::-1]
        earlier, last = log[: len(self._ids)], [entry["state"] for entry in log[len(self._ids) :]]
        require([entry["id"] for entry in earlier] == self._ids, "the log has lost a transaction")
        require(last in ([["committed"]] if done else [[], ["aborted"]]), f"the log ends in {last}")
        return [entry["state"] for entry in earlier]

    def check_history(self, product: Product, done: bool, promise: Promise) -> None:
        states = self._earlier_states(product, done)
        require(states == _UNTRIMMED or (done and states == _TRIMMED), f"the earlier ones are {states}")

    def check_onwards(self, product: Product, done: bool) -> None:
        wanted = dict(self.after if done else self.before)
        number = self._earlier_states(product, done).index("committed")
        wanted[str(number)] = self._unedited[str(number)]
        require_effect(product, ("undo", self._ids[number]), wanted)
        product.must("maintain", "cleanup", *self._policy)
        reply = product.ysb("undo", self._ids[0])
        require(reply.code and reply.error == "expired", f"undoing what has expired gave {reply}")
        require_tree(tree.read(product.workspace), "after a refused undo", wanted)
        product.must("maintain", "verify")

    def check_uninterrupted(self, product: Product) -> None:
        states = self._earlier_states(product, True)
        require(states == _TRIMMED, f"with no interruption, the earlier transactions are {states}")
