"""Random scripts, commits, undos and redos, checked against a plain directory. The seed is the test's id."""

import random
import subprocess

import pytest
from support import trees
from support.box import listed

# Few names, so that operations collide. One that fails does so on both sides.
OPERATIONS = [
    *["echo {n} > {p}"] * 4,
    *["mkdir -p {p}", "mkdir -p {p} && echo {n} > {p}/a", "rm -rf {p}"] * 2,
    "echo {n} >> {p}",
    "seq {n}00 > {p}",
    "true > {p}",
    "rm -f {p}",
    "rmdir {p}",
    "rm -rf {p} && echo {n} > {p}",
    "rm -rf {p} && mkdir {p}",
    "rm -rf {p} && ln -s {q} {p}",
    "test -f {p} && chmod {file_mode} {p}",
    "test -d {p} && chmod {directory_mode} {p}",
    "test -f {p} && mv -fT {p} {q}",
    "cp -RT {p} /tmp/copy.$$ && cp -RT /tmp/copy.$$ {q}; chmod -R u+w /tmp/copy.$$; rm -rf /tmp/copy.$$",
]


def random_script(chance, length):
    def path():
        return "/".join(chance.choices("abcd", k=chance.choice([1, 2, 2, 3])))

    def line():
        modes = {
            "file_mode": chance.choice([600, 755, 444]),
            "directory_mode": chance.choice([700, 755, 555]),
        }
        return chance.choice(OPERATIONS).format(p=path(), q=path(), n=chance.randrange(1, 1000), **modes)

    return "\n".join(["set +e; exec 2>/dev/null", *(line() for _ in range(length)), "exit 0"])


def is_directory(entry):
    return entry is not None and entry.kind == "directory"


def predict(tree, moves):
    """The tree after moving each path from one entry to another, or None for a conflict.

    The second value is false where the rules leave room: a directory that someone else made, removed,
    filled or gave another mode.
    """
    result, certain = dict(tree), True
    for path, (old, new) in moves.items():
        current = tree.get(path)
        if current != old:
            only_directories = all(entry is None or is_directory(entry) for entry in (current, old, new))
            if not only_directories and not (is_directory(current) and is_directory(old)):
                return None, True
            certain = False
        result[path] = new
    result = {path: entry for path, entry in result.items() if entry}
    for path in sorted(result, reverse=True):
        parent = path
        while (parent := parent.rpartition("/")[0]) and not is_directory(result.get(parent)):
            if path in moves or parent in result:
                return None, True
            result[parent], certain = tree[parent], False
    return result, certain


class Model:
    def __init__(self, box, seed):
        self.box, self.chance, self.plain = box, random.Random(seed), box.root / "plain"
        self.moves, self.states = {}, {}
        box.shell(random_script(self.chance, 30))

    def run(self):
        box, script, before = self.box, random_script(self.chance, self.chance.randint(1, 8)), self.box.tree()
        subprocess.run(["cp", "-a", box.workspace, self.plain], check=True)
        box.shell(script, cwd=self.plain)
        after = trees.snapshot(self.plain)
        trees.remove(self.plain)
        print(script)
        changes = trees.differences(before, after)
        assert listed(box.report(script)["changes"]) == changes
        assert box.tree() == before
        if changes:
            transaction = box.commit("--allow-held")
            assert box.tree() == after
            self.moves[transaction] = {path: (before.get(path), after.get(path)) for path, _, _ in changes}
            self.states[transaction] = "committed"

    def reverse(self):
        transaction = self.chance.choice(list(self.states)[-5:])
        step, state = ("undo", "undone") if self.states[transaction] == "committed" else ("redo", "committed")
        moves = {
            path: pair[::-1] if step == "undo" else pair for path, pair in self.moves[transaction].items()
        }
        before = self.box.tree()
        expected, certain = predict(before, moves)
        print(step, moves, "on", before)
        answer, after = self.box.json(step, transaction, code=None), self.box.tree()
        if "error" in answer:
            assert (answer["error"]["code"], after) == ("conflict", before), answer
            assert expected is None or not certain, answer
            return
        assert expected is not None
        differing = {
            path for path, _, kind in trees.differences(expected, after) if certain or kind != "directory"
        }
        assert not differing
        self.states[transaction] = state

    def play(self, steps):
        for _ in range(steps):
            self.reverse() if self.states and self.chance.random() < 0.55 else self.run()
        assert {entry["id"]: entry["state"] for entry in self.box.json("log")} == self.states
        self.box.ysb("maintain", "verify")


@pytest.mark.parametrize("seed", range(5))
def test_against_a_plain_directory(either_box, seed):
    Model(either_box, seed).play(30)


@pytest.mark.soak
@pytest.mark.parametrize("seed", range(100, 200))
def test_against_a_plain_directory_at_length(either_box, seed):
    Model(either_box, seed).play(60)
