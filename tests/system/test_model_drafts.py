"""A named draft under random runs, outside edits, partial commits, drops and rewinds, checked against a
dictionary of changes and a plain directory. The seed is the test's id."""

import os
import random

import pytest
from support import systems, trees
from support.box import listed
from test_model import is_directory, random_script

NAME = "work"
SHOW = "find . -mindepth 1 -printf '%p %y %m %l\\n' | sort; find . -type f | sort | xargs -r cksum"


def below(directory, path):
    return path == directory or path.startswith(directory + "/")


def parents(path):
    while path := path.rpartition("/")[0]:
        yield path


def build(root, tree, contents):
    root.mkdir()
    for path, entry in sorted(tree.items()):
        if entry.kind == "directory":
            (root / path).mkdir()
        elif entry.kind == "symlink":
            (root / path).symlink_to(entry.content)
        else:
            (root / path).write_bytes(contents[entry.content])
    for path, entry in sorted(tree.items(), reverse=True):
        if entry.kind != "symlink":
            (root / path).chmod(entry.mode)


def complete(changes, chosen, old, new):
    """A new entry brings its new parents, and a directory does not go while an entry stays."""
    chosen = set(chosen)
    for path in sorted(changes, reverse=True):
        parent = next((each for each in parents(path) if each in changes), None)
        was, will_be = (is_directory(changes[parent][side]) if parent else False for side in (old, new))
        if path in chosen and will_be and not was:
            chosen.add(parent)
        elif path not in chosen and was and not will_be:
            chosen.discard(parent)
    return chosen


class Model:
    def __init__(self, box, seed):
        self.box, self.chance, self.plain = box, random.Random(seed), box.root / "plain"
        self.changes = {}  # path: (baseline, outcome, when the outcome was made)
        self.checkpoints = [({}, set())]  # the changes, and the paths that it committed
        self.contents, self.removed_directories, self.edits = {}, set(), 0
        box.shell(random_script(self.chance, 30))

    def look(self, root):
        tree = trees.snapshot(root)
        for path, entry in tree.items():
            if entry.kind == "file":
                self.contents[entry.content] = (root / path).read_bytes()
        return tree

    def view(self):
        tree = self.look(self.box.workspace) | {path: change[1] for path, change in self.changes.items()}
        for path in self.changes:
            for parent in parents(path):
                if parent not in self.changes and not is_directory(tree.get(parent)):
                    return None
        return {
            path: entry
            for path, entry in tree.items()
            if entry and all(is_directory(tree.get(parent)) for parent in parents(path))
        }

    def checkpoint(self, committed=()):
        self.checkpoints.append((dict(self.changes), set(committed)))

    def run(self):
        box, script, before = self.box, random_script(self.chance, self.chance.randint(1, 8)), self.view()
        if before is None:
            return self.discard()
        build(self.plain, before, self.contents)
        shown = box.shell(SHOW, cwd=self.plain)
        box.shell(script, cwd=self.plain)
        after = self.look(self.plain)
        trees.remove(self.plain)
        print(script)
        workspace, differences = box.tree(), trees.differences(before, after)
        report = box.report(
            f"({SHOW}) > /tmp/shown; cat /tmp/shown\n{script}", "--draft", NAME, "--keep-output"
        )
        assert report["stdout"]["text"] == shown
        assert listed(report["changes"]) == differences
        assert box.tree() == workspace
        for path, _, _ in differences:
            baseline = self.changes.pop(path)[0] if path in self.changes else before.get(path)
            if baseline != after.get(path):
                version = len(self.checkpoints) if path in after and after[path].kind == "file" else 0
                self.changes[path] = (baseline, after.get(path), version)
        if differences or len(self.checkpoints) > 1:
            self.checkpoint()
        return None

    def edit(self):
        """The person writes or removes a file, or changes the mode of a directory that no run has."""
        tree = self.box.tree()
        directories = [path for path in sorted(tree) if is_directory(tree[path]) and path != "mnt"]
        directory = self.chance.choice(["", *directories])
        path = os.path.join(directory, self.chance.choice("abcd"))
        if directory and not tree[directory].mode & 0o200:
            return
        self.edits += 1
        print("edit", path)
        if is_directory(tree.get(path)):
            if not any(path in changes for changes, _ in self.checkpoints):
                (self.box / path).chmod(self.chance.choice([0o750, 0o755, 0o555]))
            return
        (self.box / path).unlink(missing_ok=True)
        if self.chance.random() < 0.8:
            (self.box / path).write_text(f"mine {self.edits}\n")

    def select(self):
        def some(counts):
            paths = sorted({each for path in self.changes for each in (path, *parents(path))})
            return self.chance.sample(paths, min(len(paths), self.chance.choice(counts)))

        only, without = some([0, 1, 1, 2, 3]), some([0, 0, 1])
        words = [f"--only={path}" for path in only] + [f"--except={path}" for path in without]
        return words, {
            path
            for path in self.changes
            if (not only or any(below(each, path) for each in only))
            and not any(below(each, path) for each in without)
        }

    def conflicts(self, tree, chosen):
        result = tree | {path: self.changes[path][1] for path in chosen}
        result = {path: entry for path, entry in result.items() if entry}
        orphans = [
            path for path in result if not all(is_directory(result.get(each)) for each in parents(path))
        ]
        return result, bool(orphans) or any(tree.get(path) != self.changes[path][0] for path in chosen)

    def commit(self):
        words, chosen = self.select()
        chosen, before = complete(self.changes, chosen, 0, 1), self.box.tree()
        expected, conflicts = self.conflicts(before, chosen)
        print("commit", words, self.changes)
        answer = self.box.json("commit", NAME, "--allow-held", *words, code=None)
        if "error" in answer:
            assert self.box.tree() == before
            assert answer["error"]["code"] == ("conflict" if chosen else "not-found"), answer
            # A rewind can bring back a change whose directory a commit has since replaced.
            replaced = any(self.removed_directories.intersection([path, *parents(path)]) for path in chosen)
            assert conflicts or replaced or not chosen, answer
            return
        assert not conflicts
        assert self.box.tree() == expected
        self.removed_directories |= {
            path for path in chosen if is_directory(before.get(path)) and not is_directory(expected.get(path))
        }
        self.changes = {path: change for path, change in self.changes.items() if path not in chosen}
        assert answer["remaining"] == len(self.changes)
        self.checkpoint(chosen)
        if not self.changes:
            self.checkpoints = [({}, set())]

    def drop(self):
        words, chosen = self.select()
        if not words:
            return
        print("drop", words)
        self.box.ysb("discard", NAME, *words)
        if chosen := complete(self.changes, chosen, 1, 0):
            self.changes = {path: change for path, change in self.changes.items() if path not in chosen}
            self.checkpoint()

    def discard(self):
        self.box.ysb("discard", NAME)
        self.changes, self.checkpoints = {}, [({}, set())]

    def rewind(self):
        number = self.chance.randrange(len(self.checkpoints))
        print("rewind", number)
        committed = set().union(*(paths for _, paths in self.checkpoints[number + 1 :]))
        wanted = self.checkpoints[number][0]
        self.changes = {path: change for path, change in wanted.items() if path not in committed}
        if self.box.json("rewind", NAME, str(number))["checkpoint"] == len(self.checkpoints):
            self.checkpoint()

    def restart(self):
        """After a restart of the machine, nothing is known of how far the content had come."""
        for mark in self.box.state.glob(f"drafts/*/{NAME}/followed"):
            mark.unlink()

    def check(self):
        if len(self.checkpoints) == 1:
            assert self.box.drafts() == []
            return
        sides = (
            {path: change[side] for path, change in self.changes.items() if change[side]} for side in (0, 1)
        )
        answer = self.box.json("changes", NAME)
        assert listed(answer["changes"]) == trees.differences(*sides)
        assert answer["checkpoint"] == len(self.checkpoints) - 1

    def play(self, steps):
        for _ in range(steps):
            actions = [self.run] * 6 + [self.edit] * 2
            if self.changes:
                actions += [self.commit] * 3 + [self.drop, self.restart]
            if len(self.checkpoints) > 1:
                actions += [self.rewind] * 2
            self.chance.choice(actions)()
            self.check()
        if self.changes:
            self.box.ysb("diff", NAME)


@pytest.fixture(params=["overlay", "copy"])
def either_view(request, box):
    if request.param == "copy":
        trees.write(box.root, {"volume/": "", "project/mnt/": ""})
        box.under = systems.with_submount(box.root / "volume", box / "mnt")
    return box


@pytest.mark.parametrize("seed", range(3))
def test_a_named_draft_against_a_dictionary(either_view, seed):
    Model(either_view, seed).play(40)


@pytest.mark.soak
@pytest.mark.parametrize("seed", range(100, 200))
def test_a_named_draft_against_a_dictionary_at_length(either_view, seed):
    Model(either_view, seed).play(80)
