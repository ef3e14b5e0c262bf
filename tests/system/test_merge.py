"""`ysb merge` rebases a draft onto the person's edits, and never touches the workspace."""

import os
import random
import subprocess

import pytest
from support import trees

LINES = "".join(f"{number}\n" for number in range(1, 21))
WORK = ("--draft", "work")


def merge(box, code=0):
    before = box.tree()
    answer = box.json("merge", code=code)
    assert box.tree() == before
    results = {item["path"]: item["result"] for item in answer["paths"]}
    conflicts = [path for path, result in results.items() if result == "conflict"]
    assert answer.get("error", {}).get("paths", []) == conflicts
    return results


@pytest.mark.parametrize("flags", [WORK, ()])
def test_a_merge_is_a_new_revision_to_review(box, flags):
    box.write({"text": LINES})
    box.run("sed -i 's/^2$/two/' text; chmod +x text", *flags)
    reviewed = box.json("changes")["revision"]
    box.write({"text": LINES + "mine\n"})
    (box / "text").chmod(0o640)
    assert "ysb merge" in box.refused("conflict", "commit")["remedy"]
    assert merge(box) == {"text": "merged"}
    assert merge(box) == {}
    box.refused("stale-approval", "commit", "--revision", reviewed)
    assert "mine" not in box.ysb("diff").stdout
    assert "+mine" in box.ysb("diff", "--checkpoint", "2" if flags else "1").stdout
    merged = LINES.replace("2\n", "two\n", 1) + "mine\n"
    assert not flags or box.output("cat text", *flags) == merged
    box.commit()
    assert box.tree()["text"] == trees.Entry("file", 0o751, merged)


def test_an_overlap_is_named_and_the_rest_is_merged(box):
    box.write({"a": LINES, "b": LINES})
    box.run("sed -i 's/^7$/drafted/' a b", *WORK)
    box.shell("sed -i 's/^7$/mine/' a; echo mine >> b")
    assert "line 7 " in box.ysb("merge", code=3).stdout
    assert box.conflicts("commit") == ["a"]
    box.ysb("discard", "--only", "a")
    box.commit()
    assert "drafted" not in box.read("a") and "drafted" in box.read("b")


def test_a_rewind_takes_a_merge_back(box):
    box.write({"a": LINES})
    box.run("sed -i 1d a", *WORK)
    box.shell("echo mine >> a")
    merge(box)
    box.ysb("rewind", "1")
    assert box.conflicts("commit") == ["a"]


@pytest.mark.parametrize(
    ("drafted", "mine", "results"),
    [
        ("echo 1 > a", "cp a b; mv b a", {"a": "rebased"}),
        ("rm a", "touch a", {"a": "rebased"}),
        ("printf '\\0' > a", "touch a", {"a": "rebased"}),
        ("chmod +x a", "echo mine > a", {"a": "merged"}),
        (
            "echo 1 > a; rm d/x; mkdir n",
            "echo 1 > a; rm d/x; mkdir n",
            dict.fromkeys(["a", "d/x", "n"], "same"),
        ),
        ("mkdir n; > n/a", "mkdir n; > n/b", {"n": "same", "n/a": "rebased"}),
        ("> d/new", "cp -a d e; rm -r d; mv e d", {"d/new": "rebased"}),
        ("> d/new; > d/other", "rm -r d", {"d": "rebased"}),
        ("rm -r d", "rm -r d", {"d": "same", "d/x": "same"}),
    ],
)
def test_what_needs_no_choice(box, drafted, mine, results):
    box.write({"a": "0\n", "d/x": "0\n"})
    box.run(f"{drafted}; > kept", *WORK)
    box.shell(mine)
    box.conflicts("commit")
    assert merge(box) == results
    listing = "find . -printf '%p %y %m\\n' | sort; cat a 2>&1 || true"
    shown = box.output(listing, *WORK)
    box.commit()
    assert box.shell(listing) == shown


@pytest.mark.parametrize(
    ("drafted", "mine", "path"),
    [
        ("echo 1 > a", "rm a", "a"),
        ("rm a", "echo mine > a", "a"),
        ("echo 1 > n", "echo mine > n", "n"),
        ("echo 1 >> binary", "echo mine >> binary", "binary"),
        ("rm -r d", "> d/mine", "d"),
        ("> d/new", "rm -r d; > d", "d/new"),
        ("ln -sf x a", "echo mine > a", "a"),
    ],
)
def test_what_stays_a_conflict(box, drafted, mine, path):
    box.write({"a": "0\n", "binary": "\0\n", "d/x": "0\n"})
    box.run(drafted, *WORK)
    box.shell(mine)
    assert merge(box, 3) == {path: "conflict"}
    assert path in box.conflicts("commit")


def test_a_baseline_lost_during_the_run_cannot_be_merged(box):
    box.write({"a": LINES})
    with box.paused("sed -i 1d a", ":", *WORK):
        box.shell("echo mine >> a")
    assert merge(box, 3) == {"a": "conflict"}


@pytest.mark.parametrize("how", ["content", "link", "policy"])
def test_a_merge_brings_no_secret_into_the_draft(box, how):
    box.write({".npmrc": LINES, "a": LINES})
    name = ".npmrc" if how == "content" else "a"
    box.run(f"sed -i 1d {name}", *WORK)
    box.shell(f"echo //registry.example/:_authToken=made-up >> {name}")
    if how == "link":
        os.link(box / "a", box / ".env")
    if how == "policy":
        box.set_policy({"filesystem": {"denyRead": ["a"]}})
    assert merge(box, 3) == {name: "conflict"}
    assert not box.shell("grep -rl made-up drafts || true", cwd=box.state)


def edited(chance, lines, mark, end):
    """Every line is different from the others, so that there is one shortest way to describe each edit."""
    result = []
    for number, line in enumerate(lines):
        new = f"{chance.choice([mark, mark, 'both'])} {number}{end}"
        result += chance.choice([[], [new], [line, new]]) if chance.random() < 0.07 else [line]
    text = "".join(result)
    return text.rstrip() if chance.random() < 0.1 else text


def compare_with_git(box, seed, count):
    chance, versions = random.Random(seed), {}
    for name in map(str, range(count)):
        end = chance.choice(["\n", "\r\n"])
        lines = [f"line {number}{end}" for number in range(chance.choice([0, 3, 30, 30, 60]))]
        versions[name] = [
            "".join(lines),
            edited(chance, lines, "ours", end),
            edited(chance, lines, "theirs", end),
        ]
    for side, directory in enumerate(["base", "ours", "theirs"]):
        trees.write(box.root / directory, {name: texts[side] for name, texts in versions.items()})
    box.shell("cp -R ../base/. .; cp -R ../ours .ours")
    box.run("cp .ours/* .", *WORK)
    box.shell("cp ../theirs/* .")
    conflicts = {path for path, result in merge(box, 3).items() if result == "conflict"}
    box.commit(*(f"--except={path}" for path in conflicts))
    for name in versions:
        command = ["git", "merge-file", "-p", f"ours/{name}", f"base/{name}", f"theirs/{name}"]
        git = subprocess.run(command, cwd=box.root, capture_output=True, check=False)
        assert (name in conflicts) == bool(git.returncode), versions[name]
        assert name in conflicts or (box / name).read_bytes() == git.stdout, versions[name]
    assert count // 20 < len(conflicts) < count // 2


def test_against_git_merge_file(box):
    compare_with_git(box, 0, 300)


@pytest.mark.soak
@pytest.mark.parametrize("seed", range(1, 21))
def test_against_git_merge_file_at_length(box, seed):
    compare_with_git(box, seed, 1000)
