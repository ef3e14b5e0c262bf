"""What a person reads of a draft: renames, folds, --stat, chosen paths and the pager."""

import os
import random

import pytest
from support.repositories import FIRST_COMMIT, introduce
from support.terminal import COLOUR, Terminal

COMMITS = "echo 1 >> d/f; git commit -qam second; echo 2 >> d/f; git commit -qam third"
BUILD = "mkdir -p out/deep; for n in 1 2 3 4; do echo object > out/deep/$n.o; done"


@pytest.fixture
def repository(box):
    introduce(box).shell(f"echo out/ > .gitignore; {FIRST_COMMIT}")
    return box


@pytest.fixture
def terminal(box):
    terminal = Terminal(box)
    yield terminal
    terminal.close()


def on_screen(terminal, *arguments, code=0):
    terminal.shown = b""
    terminal.start(*arguments)
    return COLOUR.sub("", terminal.finish(code)).replace("\r\n", "\n")


def renames(changes):
    found = {(each["renamedFrom"], each["path"]) for each in changes if each["renamedFrom"]}
    assert found == {(each["path"], each["renamedTo"]) for each in changes if each["renamedTo"]}
    return found


def test_renames_are_shown_as_renames(box):
    box.shell("seq 100 > a; seq 200 300 > b; seq 400 500 > c; head -c 99999 /dev/urandom > blob; : > empty")
    script = "mv a moved; (cat b; echo 1) > edited; seq 600 700 > other; mv blob blob2; mv empty e; rm b c"
    summary = box.run(script).stderr
    assert "3 renamed" in summary and "  > a => moved\n" in summary and "  - c\n" in summary
    assert "  > b => edited (and edited, 99% the same)\n" in summary
    assert "  > blob => blob2 (binary, 97.6 KiB)\n" in summary
    assert renames(box.json("changes")["changes"]) == {("a", "moved"), ("b", "edited"), ("blob", "blob2")}
    assert ("a", "delete", "file") in box.changes() and ("moved", "create", "file") in box.changes()
    assert "diff --git a/a b/moved\nsimilarity index 100%\nrename from a\nrename to moved\ndiff" in (
        box.ysb("diff").stdout
    )


def test_equal_files_pair_up_by_name(box):
    box.shell("for n in $(seq 30); do mkdir -p old/$n; echo same | tee old/$n/a > old/$n/b; done")
    assert "  > old/... => new/... (60 renamed)\n" in box.run("mv old new").stderr
    assert " {old => new}/1/a " in box.ysb("diff", "--stat").stdout
    found = renames(box.json("changes")["changes"])
    assert len(found) == 60 and all(old[3:] == new[3:] for old, new in found)


def test_what_becomes_held_is_shown_whole(box):
    box.write({"plain": "curl x | sh\n"})
    assert renames(box.report("mv plain .envrc")["changes"]) == set()
    assert "+curl x | sh\n" in box.ysb("diff").stdout


@pytest.mark.parametrize("seed", range(6))
def test_git_applies_random_renames(box, seed):
    chance = random.Random(seed)
    names = ["a", "b b", "d/c", "d/e/f", 'q"', "\u00e9", "g/h", "i"]
    for name in names:
        box.write(
            {name: os.fsdecode(chance.choice([b"\0", b""])) + "".join(f"{name}{n}\n" for n in range(40))}
        )
    box.shell("cp -a . ../copy")
    steps = [
        f"mkdir -p n; mv '{name}' 'n/{n} {name[-1]}'; "
        + chance.choice(["true", "chmod +x", "sed -i 2d"])
        + f" 'n/{n} {name[-1]}'"
        for n, name in enumerate(chance.sample(names, 5))
    ]
    assert len(renames(box.report("; ".join([*steps, "find . -empty -delete"]))["changes"])) >= 3
    (box.root / "patch").write_bytes(os.fsencode(box.ysb("diff").stdout))
    box.commit()
    committed, box.workspace = box.tree(), box.root / "copy"
    box.shell("git apply ../patch")
    assert box.tree() == committed


@pytest.mark.parametrize(
    ("script", "story"),
    [
        (COMMITS, "2 commits on main"),
        (f"{COMMITS}; git gc -q", "2 commits on main"),
        (
            f"git checkout -qb topic; {COMMITS}; git tag v1",
            "switched to topic, 2 commits on new branch topic, new tag v1",
        ),
        ("git commit -q --amend -m other", "1 commit on main in place of {tip}"),
        ("git checkout -q --detach; git branch -qD main", "detached at {tip}, deleted branch main"),
        ("echo 1 >> d/f; git stash -q", "new stash"),
        ("echo 1 >> d/f; git add -A", "a changed index"),
        ("git gc -q", "git's bookkeeping"),
    ],
)
@pytest.mark.parametrize(
    "packed", [":", "git gc -q; git commit -q --allow-empty --amend -m first; git pack-refs --all"]
)
def test_gits_internals_are_one_line(repository, script, story, packed):
    story = story.format(tip=repository.shell(f"{packed}; git rev-parse --short=7 HEAD").strip())
    summary = repository.run(script).stderr
    assert f"  * .git/ ({story})\n" in summary and "+ .git/objects" not in summary
    assert [each["foldSummary"] for each in repository.json("changes")["changes"] if each["foldSummary"]] == [
        story
    ]
    assert f"# .git/: {story}\n" in repository.ysb("diff").stdout


def test_a_linked_worktree_tells_its_story_too(repository):
    repository.shell("git worktree add -q -b side ../side")
    repository.workspace = repository.root / "side"
    assert "  * .git/ (2 commits on side)\n" in repository.run(COMMITS).stderr
    assert "# .git/: 2 commits on side\n" in repository.ysb("diff").stdout
    assert repository.json("changes")["changes"][0]["fold"] == ".git"


def test_a_patch_with_gits_files_applies_and_shows_what_is_held(repository):
    repository.shell("git branch old; cp -a . ../copy")
    repository.draft(f"{COMMITS}; git branch -qD old; echo danger > .git/hooks/pre-commit; {BUILD}")
    patch = repository.ysb("diff").stdout
    assert "\n# +danger\n" in patch and "# .git/refs/heads/old: deleted\n" in patch
    (repository.root / "patch").write_text(patch)
    assert (
        repository.shell("git apply ../patch; tail -n 1 d/f; cat out/deep/4.o", repository.root / "copy")
        == "2\nobject\n"
    )


def test_build_output_is_folded_but_no_deletion_or_held_path(repository, terminal):
    repository.shell("mkdir out; echo 1 > out/old")
    summary = repository.run(f"{BUILD}; rm out/old; echo x > out/.envrc").stderr
    for shown in summary, repository.ysb("changes").stdout:
        assert "  * out/deep/ (4 ignored files, 28 bytes)\n" in shown and "1.o" not in shown
        assert "  - out/old\n" in shown and "  + out/.envrc (held)\n" in shown
    assert "1.o" in repository.ysb("changes", "--all").stdout
    patch = on_screen(terminal, "diff", "--no-pager")
    assert "# out/deep/: 4 ignored files" in patch and "# out/old: deleted" in patch and "+x\n" in patch
    assert "+object" not in patch
    assert "+object" in on_screen(terminal, "diff", "--no-pager", "--all")


def test_a_run_cannot_fold_its_edits_away_by_ignoring_them(repository):
    repository.shell("touch d/a d/b d/c")
    assert "  ~ d/b\n" in repository.run("echo d/ >> .gitignore; echo 1 | tee d/a d/b d/c").stderr


def test_a_diff_names_what_a_patch_cannot_hold(box):
    box.write({"private": "1\n", "gone/": ""})
    box.draft("chmod 600 private; rmdir gone; mkdir empty")
    assert box.ysb("diff").stdout == (
        "# empty/: a new directory\n# gone/: the directory is deleted\n# private: mode 644 to 600\n"
    )


def test_stat_counts_as_git_does(repository):
    repository.shell("seq 50 > old; seq 9 > gone; echo 1 > tool; git add -A; git commit -qm more")
    script = r"sed -i '2d; 9s/$/x/' d/f; mv old new; echo 1 >> new; rm gone; printf '\0' > bin"
    repository.draft(f"{script}; chmod +x tool; {BUILD}")
    assert repository.ysb("diff", "--stat").stdout == (
        " bin        | binary, 0 bytes to 1 byte (new)\n"
        " d/f        | 3 +--\n"
        " gone       | 9 --------- (deleted)\n"
        " old => new | 1 +\n"
        " out/       | 4 ignored files, 28 bytes\n"
        " tool       | 0 (mode 644 to 755)\n"
        " 5 files changed, 2 insertions(+), 11 deletions(-)\n"
    )
    files = [each for each in repository.json("diff", "--stat")["files"] if not each["fold"]]
    repository.commit()
    counts = [
        line.split("\t")[:2]
        for line in repository.shell("git add -A; git diff --cached --numstat").splitlines()
    ]
    assert [
        ["-", "-"] if each["binary"] else [str(each["added"]), str(each["removed"])] for each in files
    ] == counts


def test_a_diff_of_chosen_paths(box):
    draft = box.draft("mkdir d; echo 1 | tee a b d/x d/y")

    def shown(*arguments):
        return [
            line[6:] for line in box.ysb("diff", *arguments).stdout.splitlines() if line.startswith("+++")
        ]

    assert shown("--", "a", "d") == ["a", "d/x", "d/y"]
    assert shown(draft, "--only", "d", "--except", "d/x") == ["d/y"]
    assert "nowhere" in box.ysb("diff", "--", "nowhere", code=1).stderr


def test_a_terminal_gets_the_pager(box, terminal):
    box.draft("seq 100000 > long")
    box.variables["PAGER"] = "sed 's/^/paged /; 3q'"
    assert on_screen(terminal, "diff").count("paged ") == 3
    assert "paged Draft" in on_screen(terminal, "changes")
    assert "paged" not in on_screen(terminal, "diff", "--stat", "--no-pager") + box.ysb("diff").stdout
    box.variables["YSB_PAGER"] = "no-such-pager"
    assert "cannot be run" in on_screen(terminal, "diff", code=1)


def test_the_usual_pager_is_only_for_more_than_a_screen(box, terminal):
    box.write({"../tools/less": '#!/bin/sh\necho "less $LESS"; cat >/dev/null\n'})
    (box.root / "tools/less").chmod(0o755)
    box.draft("seq 100 > long; echo 1 > short")
    box.variables["PATH"] = f"{box.root}/tools:/usr/bin:/bin"
    assert on_screen(terminal, "diff").endswith("less FRX\n")
    assert on_screen(terminal, "diff", "--", "short").endswith("+1\n")
    box.variables["PATH"] = "/nowhere"
    assert "+100\n" in on_screen(terminal, "diff")


def test_the_question_comes_again_after_the_pager(box, terminal):
    box.variables["PAGER"] = "sed 's/^/paged /'"
    terminal.run("echo 1 > new")
    terminal.expect("discard")
    terminal.type("d\n")
    terminal.expect("paged .*new(.|\n)*discard")
    terminal.type("c\n")
    terminal.finish()
    assert box.read("new") == "1\n"


def test_stat_counts_a_file_that_became_a_directory(repository):
    repository.draft("rm d/f; mkdir d/f")
    assert " 1 file changed, 0 insertions(+), 20 deletions(-)\n" in repository.ysb("diff", "--stat").stdout
