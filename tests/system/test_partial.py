"""Committing and dropping part of a draft, by path and by hunk."""

import random

import pytest
from support.interrupt import tracer
from support.terminal import Terminal

LINES = "".join(f"{number}\n" for number in range(1, 41))
THREE_HUNKS = "sed -i 's/^2$/two/; s/^20$/twenty/; s/^39$/late/' text"


@pytest.fixture(params=["named", "unnamed"])
def flags(request):
    return ("--draft", "work") if request.param == "named" else ()


def paths(box):
    return sorted(path for path, _, _ in box.changes())


def hunk_ids(box, path="text"):
    (change,) = box.json("hunks", "--only", path)
    return [hunk["id"] for hunk in change["hunks"]]


def test_what_is_left_out_stays(box, flags):
    box.write({"a": "0", "gone": "0"})
    box.run("echo 1 > a; rm gone; mkdir -p d/e; echo 1 | tee d/e/x d/y", *flags)
    outcome = box.json("commit", "--only", "./a", "--only", "d/e/x")
    assert (outcome["changes"], outcome["remaining"]) == (4, 2)
    assert (sorted(box.tree()), paths(box)) == (["a", "d", "d/e", "d/e/x", "gone"], ["d/y", "gone"])
    box.commit("--except", "gone", "--revision", outcome["revision"])
    box.commit()
    assert (sorted(box.tree()), box.drafts()) == (["a", "d", "d/e", "d/e/x", "d/y"], [])
    box.ysb("undo", outcome["transaction"])
    assert sorted(box.tree()) == ["a", "d", "d/y"]


def test_a_directory_stays_while_something_in_it_does(box, flags):
    box.write({"d/a": "0", "d/e/b": "0", "dx": "0"})
    box.run("rm -r d dx; > d", *flags)
    box.commit("--only", "d/", "--except", "d/e/b")
    assert (sorted(box.tree()), paths(box)) == (["d", "d/e", "d/e/b", "dx"], ["d", "d/e", "d/e/b", "dx"])
    box.commit()
    assert box.tree()["d"].kind == "file"


def test_only_the_chosen_paths_are_checked(box, flags):
    box.write({"a": "0", "b": "0"})
    box.run("echo 1 | tee a b .envrc", *flags)
    box.write({"b": "mine"})
    box.commit("--only", "a")
    box.refused("held", "commit", "--only", ".envrc")
    assert box.conflicts("commit", "--except", ".envrc") == ["b"]


def test_an_approval_is_good_once(box, flags):
    box.run("touch a b", *flags)
    revision = box.json("changes")["revision"]
    box.commit("--only", "a", "--revision", revision)
    box.refused("stale-approval", "commit", "--only", "b", "--revision", revision)


@pytest.mark.parametrize("subcommand", ["commit", "discard"])
@pytest.mark.parametrize("option", ["--only", "--except"])
@pytest.mark.parametrize("path", ["absent", "d/x", "../a", "/a", "d/fi"])
def test_an_unknown_path_is_named(box, subcommand, option, path):
    box.run("mkdir d; touch a d/file")
    assert box.refused("not-found", subcommand, "--only", "a", option, path, code=1)["paths"] == [path]
    assert paths(box) == ["a", "d", "d/file"]


def test_an_empty_selection_is_refused(box):
    box.run("touch a")
    box.refused("not-found", "commit", "--except", ".", code=1)


def test_dropping(box, flags):
    box.write({"old/a": "0", "old/b": "0"})
    box.run("rm -r old; mkdir new; touch new/a new/b", *flags)
    box.ysb("discard", "--only", "old/a", "--only", "new", "--except", "new/b")
    assert paths(box) == ["new", "new/b", "old/b"]
    if flags:
        assert box.output("echo */*", *flags) == "new/b old/a\n"
    box.ysb("discard", "--except", "old")
    box.commit()
    assert sorted(box.tree()) == ["old", "old/a"]


def test_an_unnamed_draft_goes_with_its_last_change(box):
    box.run("touch a")
    assert box.json("discard", "--only", "a")["remaining"] == 0
    assert box.drafts() == []


def test_hunks_one_at_a_time(box, flags):
    box.write({"text": LINES})
    box.run(f"{THREE_HUNKS}; chmod +x text; > other", *flags)
    first, second, third = hunk_ids(box)
    transaction = box.commit("--hunk", second, "--hunk", second)
    assert (box.read("text"), box.tree()["text"].mode) == (LINES.replace("20", "twenty"), 0o644)
    assert hunk_ids(box) == [first, third]
    assert second in box.refused("not-found", "commit", "--hunk", first, "--hunk", second, code=1)["message"]
    box.commit("--hunk", third, "--hunk", first)
    assert (box.tree()["text"].mode, paths(box)) == (0o755, ["other"])
    box.ysb("undo")
    box.ysb("undo", transaction)
    assert box.read("text") == LINES


def test_a_hunk_that_was_changed_again_is_not_the_one_reviewed(box):
    box.write({"text": LINES})
    box.run(THREE_HUNKS, "--draft", "work")
    first, second, _ = hunk_ids(box)
    box.run("sed -i s/two/sneaked/ text", "--draft", "work")
    box.refused("not-found", "commit", "--hunk", first, code=1)
    box.commit("--hunk", second)
    assert "sneaked" in box.output("cat text", "--draft", "work")


def test_hunks_conflict_like_their_file(box):
    box.write({"text": LINES})
    box.run(THREE_HUNKS)
    first, *_ = hunk_ids(box)
    box.write({"text": LINES + "mine\n"})
    assert box.conflicts("commit", "--hunk", first) == ["text"]
    assert not list(box.state.glob("drafts/*/*/versions/*"))


def test_only_an_edited_text_has_ids(box):
    box.write({"binary": "\0", "gone": "0\n"})
    box.run("echo 1 | tee -a binary new; rm gone")
    assert [hunk_ids(box, path) for path in ("binary", "gone", "new")] == [[], [None], [None]]


@pytest.mark.parametrize("seed", range(4))
def test_random_hunks_against_git_apply(box, seed):
    chance = random.Random(seed)
    end = chance.choice(["\n", "\r\n"])
    old = [f"{number % 37}{end}" for number in range(200)]
    new = [chance.choice(["", f"new{end}", line * 2]) if chance.random() < 0.06 else line for line in old]
    start = "\ufeff" * (seed % 2)
    box.write({"text": start + "".join(old), "next": start + "".join(new).rstrip()})
    box.run("cp next text")
    while box.drafts():
        hunks = box.json("hunks")[0]["hunks"]
        chosen = [hunk for hunk in hunks if chance.random() < 0.4] or hunks[-1:]
        (box.root / "text").write_bytes((box / "text").read_bytes())
        patch = "--- a/text\n+++ b/text\n" + "".join(hunk["text"] for hunk in chosen)
        box.finish(
            box.spawn(["git", "apply", "--whitespace=nowarn"], cwd=box.root, stdin=-1), feed=patch.encode()
        )
        box.commit(*(f"--hunk={hunk['id']}" for hunk in chosen))
        assert (box / "text").read_bytes() == (box.root / "text").read_bytes()
    assert (box / "text").read_bytes() == (box / "next").read_bytes()


def test_choosing_on_a_terminal(box):
    box.write({"text": LINES})
    box.run(f"{THREE_HUNKS}; mkdir lib new; touch .envrc lib/a lib/b new/a new/b zzz")
    terminal = Terminal(box)
    terminal.start("commit", "-p")
    terminal.expect("--allow-held offers it")
    for shown, answer in zip(
        ["lib/b", "new/b", "new/a", "new/b", "two", "", "twenty", "late", "zzz"], "ysny?nyyq", strict=True
    ):
        terminal.expect(rf"(?s){shown}.*\[q\]uit")
        terminal.type(answer + "\n")
    terminal.finish()
    terminal.close()
    assert paths(box) == [".envrc", "new/a", "text", "zzz"]
    assert box.read("text") == LINES.replace("20", "twenty").replace("39", "late")


def test_answers_from_a_pipe(box):
    box.write({"text": LINES})
    box.run(THREE_HUNKS)
    box.ysb("commit", "-p", feed=b"y\n", code=1)
    box.ysb("commit", "-p", feed=b"n\r\nd\r\n")
    box.ysb("commit", "-p", "--only", "absent", feed=b"a\n", code=1)
    assert box.read("text") == LINES
    box.ysb("discard")
    box.run(f"{THREE_HUNKS}; mkdir -p .git/refs; touch .git/refs/a .git/b")
    box.ysb("commit", "-p", "--only", ".git/refs", "--only", "text", feed=b"y\na\n")
    assert paths(box) == [".git/b"]
    box.ysb("commit", "-p", feed=b"y\n")
    assert box.drafts() == []


def test_a_run_while_choosing_voids_the_answers(box):
    box.run("echo reviewed > a", "--draft", "work")
    terminal = Terminal(box)
    terminal.start("commit", "-p")
    terminal.expect(r"\[q\]uit")
    box.run("echo sneaked > a", "--draft", "work")
    terminal.type("y\n")
    terminal.finish(3)
    terminal.close()
    assert box.tree() == {}


def test_recovery_of_a_commit_keeps_what_was_run_since(box):
    box.run("touch a b", "--draft", "work")
    (directory,) = box.state.glob("drafts/*/work")
    box.ysb("commit", under=[*tracer(box, "unlinkat", 1, "signal=KILL"), "-P", directory], code=1)
    assert (sorted(box.tree()), paths(box)) == (["a", "b"], ["a", "b"])
    box.run("echo later | tee b c", "--draft", "work")
    box.ysb("maintain", "recover")
    assert paths(box) == ["b", "c"]


def test_a_rewind_leaves_alone_what_was_committed(box):
    box.write({"text": LINES})
    box.run(f"{THREE_HUNKS}; mkdir d; echo 1 | tee d/a d/b", "--draft", "work")
    box.run("echo 2 | tee d/a d/b", "--draft", "work")
    box.commit("--only", "d/a", "--hunk", hunk_ids(box)[0])
    assert "ysb undo" in box.ysb("rewind", "1").stderr
    assert (paths(box), len(hunk_ids(box))) == (["d/b", "text"], 2)
    box.commit()
    assert (box.read("d/a"), box.read("d/b")) == ("2\n", "1\n")
