"""Random git commands give the same repository inside as outside. The seed is the test's id."""

import random

import pytest
from support import systems, trees
from support.repositories import FIRST_COMMIT, fsck, introduce

# Few names, so that merges and rebases collide. One that fails does so on both sides.
COMMANDS = [
    *["mkdir -p d; echo {n} >> {file}; git add -A; git commit -m c{n}"] * 4,
    *["mkdir -p d; echo {n} >> {file}", "git checkout {branch}", "git checkout -b {branch}"] * 2,
    *["git merge {branch}", "git rebase {branch}"] * 2,
    "git add {file}",
    "git rm -f {file}",
    "git mv d e{n}",
    "chmod +x {file}",
    "git commit -a --amend -m a{n}",
    "git add -A; git rebase --continue || git commit -m m{n}",
    "git merge --abort || git rebase --abort",
    "git branch -D {branch}",
    "git tag -a -m t t{n}",
    "git stash -u",
    "git stash pop",
    "git reset --hard HEAD~",
    "git cherry-pick {branch}",
    "git status; git diff",
    "git gc",
    "git gc --prune=now",
    "git pack-refs --all",
    "git update-index --index-version 4",
    "git config branch.{branch}.description n{n}",
    "test -d sub && (cd sub; echo {n} >> s; git add -A; git commit -m s{n}; git gc)",
    "git submodule update",
]
LIBRARY = f"mkdir library; (cd library; {FIRST_COMMIT})"
ADD_LIBRARY = "git -c protocol.file.allow=always submodule -q add ../library sub; git commit -qm sub"
WITH_SECRETS = "echo default > .env; git add .env; git commit -qm env; git remote add o https://a:b@x.invalid"
# Each is made in an empty directory, and names the workspace in it.
LAYOUTS = {
    "plain": (f"mkdir p; cd p; {FIRST_COMMIT}; {WITH_SECRETS}", "p"),
    "sha256": (f"mkdir p; cd p; export GIT_DEFAULT_HASH=sha256; {FIRST_COMMIT}; {WITH_SECRETS}", "p"),
    "superproject": (f"{LIBRARY}; mkdir p; cd p; {FIRST_COMMIT}; {ADD_LIBRARY}", "p"),
    "submodule": (f"{LIBRARY}; mkdir p; cd p; {FIRST_COMMIT}; {ADD_LIBRARY}", "p/sub"),
    "worktree": (f"mkdir p; cd p; {FIRST_COMMIT}; {WITH_SECRETS}; git worktree add -q -b x ../w", "w"),
}
STATE = """git for-each-ref; git symbolic-ref -q HEAD || git rev-parse HEAD; git ls-files -s; git stash list
git status --porcelain; git config --get-regexp '^(branch|remote.o)[.]' || true
test ! -d sub/d || git -C sub log --format=%H"""


def random_script(chance, length):
    def line():
        file, branch = chance.choice(["a", "b", "d/f"]), chance.choice(["main", "x", "y", "topic/z"])
        return chance.choice(COMMANDS).format(file=file, branch=branch, n=chance.randrange(1000))

    return "\n".join(["set +e; exec >/dev/null 2>&1", *(line() for _ in range(length)), "exit 0"])


def state(box, place):
    fsck(box, place)
    files = {path: entry for path, entry in trees.snapshot(place).items() if ".git" not in path.split("/")}
    return box.shell(STATE, place), files


def check(box, layout, seed, rounds, flags=()):
    chance, (script, name) = random.Random(f"{layout}{seed}"), LAYOUTS[layout]
    for side in "inside", "outside":
        (box.root / side).mkdir()
        introduce(box).shell(script, box.root / side)
    box.workspace, plain = box.root / "inside" / name, box.root / "outside" / name
    states, transactions = [state(box, plain)], []
    for _ in range(rounds):
        for _ in range(3 if flags else 1):
            script = random_script(chance, 4 if flags else 10)
            box.shell(script, plain)
            box.run(script, *flags)
        assert state(box, box.workspace) == states[-1]
        if box.drafts() and box.changes():
            transactions.append(box.commit("--allow-held"))
            states.append(state(box, plain))
        assert state(box, box.workspace) == state(box, plain), script
    for transaction, expected in reversed(list(zip(transactions, states, strict=False))):
        box.ysb("undo", transaction)
        assert state(box, box.workspace) == expected
    for transaction, expected in zip(transactions, states[1:], strict=True):
        box.ysb("redo", transaction)
        assert state(box, box.workspace) == expected


@pytest.mark.parametrize("layout", LAYOUTS)
def test_git_inside_is_git_outside(box, layout):
    check(box, layout, 0, 4)


def test_git_in_a_named_draft_is_git_outside(box):
    check(box, "worktree", 1, 2, ("--draft", "work"))


def test_git_in_a_copy_is_git_outside(box):
    box.under = systems.WITHOUT_NAMESPACES
    check(box, "submodule", 2, 2)


@pytest.mark.soak
@pytest.mark.parametrize("way", ["plain", "named", "copy"])
@pytest.mark.parametrize("seed", range(3, 9))
@pytest.mark.parametrize("layout", LAYOUTS)
def test_git_inside_is_git_outside_for_long(box, layout, seed, way):
    box.under = systems.WITHOUT_NAMESPACES if way == "copy" else []
    check(box, layout, f"{way}{seed}", 6, ("--draft", "work") if way == "named" else ())
