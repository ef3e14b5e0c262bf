"""Drafts that last across runs: what a run sees, baselines, policies, checkpoints and the shell."""

import os
import signal

import pytest
from support import records, trees
from support.box import listed
from support.interrupt import killed_at, tracer
from support.processes import role_of, wait_until
from support.terminal import Terminal
from test_retention import backdate

WORK = ("--draft", "work")


def directory_of(box):
    (directory,) = box.state.glob("drafts/*/work")
    return directory


def revision(box):
    return box.json("changes", "work")["revision"]


def test_runs_see_the_draft_over_the_present_workspace(box):
    box.write({"a": "0\n", "b": "0\n", "d/x": "0\n"})
    box.run("echo 1 >> a; echo t > temporary; rm d/x", *WORK)
    box.write({"b": "mine\n", "d/y": "mine\n"})
    (box / "d").chmod(0o750)
    assert box.output("cat a b; ls d; stat -c %a d; rm temporary; > d/z", *WORK) == "0\n1\nmine\ny\n750\n"
    assert box.changes() == {("a", "update", "file"), ("d/x", "delete", "file"), ("d/z", "create", "file")}
    assert box.output("cat a") == "0\n"


def test_a_report_lists_its_own_run(box):
    box.write({"a": "0"})
    box.run("echo 1 > a; echo 1 > b; echo 1 > c", *WORK)
    report = box.report("printf 0 > a; rm b; echo 2 > c; > d", *WORK)
    assert listed(report["changes"]) == {
        ("a", "update", "file"),
        ("b", "delete", "file"),
        ("c", "update", "file"),
        ("d", "create", "file"),
    }
    assert (report["draft"], report["revision"]) == ("work", revision(box))
    assert box.changes() == {("c", "create", "file"), ("d", "create", "file")}


def test_a_first_run_that_changes_nothing_leaves_no_draft(box):
    assert box.report("true", *WORK)["draft"] is None
    wait_until(lambda: not list(box.state.glob("drafts/*/*")))


@pytest.mark.parametrize("again", ["echo 2 > a", "rm a", "rm a; mkdir a", "echo mine > a"])
def test_a_later_run_cannot_hide_a_conflict(box, again):
    box.write({"a": "0\n"})
    box.run("echo 1 > a", *WORK)
    box.write({"a": "mine\n"})
    box.run(again, *WORK)
    assert box.conflicts("commit") == ["a"]


def test_what_the_person_adds_to_a_removed_directory_is_not_deleted_unseen(box):
    box.write({"d/old": "0"})
    box.run("rm -r d", *WORK)
    box.write({"d/mine": "mine"})
    box.run("mkdir d; rmdir d", *WORK)
    assert box.conflicts("commit") == ["d"]
    box.run("mkdir d; echo 1 > d/new", *WORK)
    assert box.output("ls d", *WORK) == "mine\nnew\n"
    box.commit()
    assert sorted(os.listdir(box / "d")) == ["mine", "new"]


def test_a_directory_that_returns_brings_back_only_what_is_not_deleted(box):
    box.write({"d/a": "0", "d/b": "0", "d/e/c": "0"})
    box.run("chmod 700 d; rm -r d/a d/b d/e", *WORK)
    box.run("rmdir d", *WORK)
    box.ysb("rewind", "1")
    assert box.output("ls d; chmod 755 d; printf 0 > d/b", *WORK) == ""
    box.write({"d/b": "mine"})
    assert box.output("ls d; cat d/b", *WORK) == "b\nmine"


def test_any_later_run_voids_an_approval(box):
    box.run("echo 1 > a", *WORK)
    reviewed = revision(box)
    box.run("true", *WORK)
    box.refused("stale-approval", "commit", "--revision", reviewed)
    box.refused("stale-approval", "rewind", "0", "--revision", reviewed)
    box.commit("--revision", revision(box))


def test_modes_and_times_last(box):
    box.run("mkdir shut ro; echo 1 | tee shut/f ro/f blind made; chmod 0 shut blind; chmod 555 ro", *WORK)
    box.run("touch -d @1000 made", *WORK)
    assert box.output("stat -c %a shut blind ro; stat -c %Y made; ! touch ro/g", *WORK) == "0\n0\n555\n1000\n"
    assert "+1" in box.ysb("diff", "--checkpoint", "1").stdout
    assert [each["changes"] for each in box.json("checkpoints")] == [6, 0, 0]
    box.commit()
    assert box.tree()["shut"].mode == box.tree()["blind"].mode == 0


def test_a_file_of_an_earlier_run_is_an_ordinary_file(box):
    box.run("mkdir d; seq 1000 > d/a", *WORK)
    script = "stat -c %h d/a; gzip d/a; /usr/bin/python3 -c \"import os; os.rename('d', 'e')\"; ls e"
    assert box.output(script, *WORK) == "1\na.gz\n"


def test_a_busy_draft_is_refused_and_can_still_be_reviewed(box):
    box.run("echo 1 > a", *WORK)
    with box.paused("echo 2 >> a", ":", *WORK):
        assert box.report("echo 3 >> a", *WORK, code=125)["error"]["code"] == "busy"
        for words in ["commit"], ["discard"], ["discard", "--only", "a"], ["rewind", "0"], ["merge"]:
            assert "work" in box.refused("busy", *words, code=1)["message"]
        assert box.ysb("diff").stdout.endswith("+1\n")
        box.run("echo other > a", "--draft", "other")
        box.ysb("maintain", "cleanup")
    assert box.output("cat a", *WORK) == "1\n2\n"


def test_runs_that_race_for_a_new_draft_lose_nothing(box):
    started = [box.start("run", *WORK, "--", "sh", "-c", f"echo {each} >> log") for each in range(6)]
    results = [box.finish(process, None) for process in started]
    assert all(result.returncode == 0 or "still running" in result.stderr for result in results)
    won = {str(each) for each, result in enumerate(results) if result.returncode == 0}
    assert won and set(box.output("cat log", *WORK).split()) == won


def test_a_killed_drafter_takes_only_its_run(box):
    box.run("echo 1 > a; chmod 0 a", *WORK)
    process = box.start_paused("echo 2 > b", ":", *WORK)
    os.kill(role_of(process, "drafter"), signal.SIGKILL)
    box.finish(process, 125)
    assert box.output("ls; stat -c %a a", *WORK) == "a\n0\n"
    box.commit()


@pytest.mark.parametrize("call", ["renameat2", "unlinkat", "mknodat", "fsync"])
def test_a_run_is_added_whole_or_not_at_all(box, call):
    box.write({"d/a": "0\n", "d/b": "0\n", "c": "0\n"})
    box.run("echo 1 | tee d/a e f; mkdir g; echo 1 > g/h", *WORK)
    # These programs make none of the calls, so that it is never the command that is killed.
    script = "for name in d/b c g/h f; do unlink $name; done; rmdir g; echo 2 | tee d/a e g; ln -s e f"
    show = "find . -printf '%p %y\\n' | sort; grep -r . | sort"
    without = box.output(show, *WORK)
    box.run(script, *WORK)
    whole, count = box.output(show, *WORK), 0
    while True:
        box.ysb("rewind", "1")
        count += 1
        # The first run after the rewind also has to bring the content back.
        if not killed_at(box, call, count, "run", *WORK, "--", "sh", "-ec", script):
            break
        drafted = "+2" in box.ysb("diff", "work").stdout
        assert box.output(show, *WORK) == (whole if drafted else without)
    assert count > 2


def test_a_torn_checkpoint_did_not_happen_and_other_damage_is_refused(box):
    box.run("echo 1 > a", *WORK)
    box.run("echo 2 > a", *WORK)
    box.run("true", *WORK)
    log = directory_of(box) / "changes"
    os.truncate(log, log.stat().st_size - 7)
    assert box.json("changes")["checkpoint"] == 2
    assert box.output("cat a", *WORK) == "2\n"
    assert len(records.read(log)) == 6
    _, _, _, (start, _), *_ = records.spans(log.read_bytes())
    records.flip(log, start + 10)
    box.refused("damaged", "commit", code=1)
    assert box.report("true", *WORK, code=125)["error"]["code"] == "damaged"
    box.ysb("discard")
    assert box.output("ls", *WORK) == ""


def test_retention_never_drops_a_named_draft(box):
    box.run("echo 1 > a", *WORK)
    box.draft("echo 1 > b")
    backdate(box, 400)
    box.ysb("maintain", "cleanup")
    assert box.drafts() == ["work"]
    assert box.output("cat a", *WORK) == "1\n"


def test_a_commit_says_when_named_drafts_pass_the_cap(box):
    box.set_policy({"history": {"bytes": 150_000}})
    for notes in 0, 1:
        box.run("head -c 100000 /dev/urandom > a", *WORK)
        found = box.report("echo >> b", "--commit")["notes"]
        assert ["named drafts" in note for note in found] == [True] * notes


def test_where_no_rename_may_leave_its_directory(box):
    """As under Landlock's first ABI."""
    box.write({"gone": "0"})
    refusing = tracer(box, "renameat2", "1+", "error=EXDEV")
    box.run("mkdir d; echo 1 | tee a d/b; chmod 755 a; rm gone", *WORK, under=refusing)
    box.run("echo 2 >> d/b", *WORK, under=refusing)
    assert box.output("cat d/b", *WORK, under=refusing) == "1\n2\n"
    box.ysb("rewind", "1")
    assert box.output("ls -A . d; cat d/b; test -x a", *WORK, under=refusing) == ".:\na\nd\n\nd:\nb\n1\n"
    assert "EXDEV" in (box.root / "strace.log").read_text()
    assert "+2" in box.ysb("diff", "--checkpoint", "2").stdout


def test_under_the_strict_preset(box):
    box.set_policy({"preset": "strict"})
    box.write({"d/a": "0"})
    box.run("rm d/a; echo 1 > b", *WORK)
    assert box.output("rm -r d; mkdir d; ls d; cat b; rm b; > c", *WORK) == "1\n"
    assert box.changes() == {("c", "create", "file"), ("d/a", "delete", "file")}


def test_a_name_belongs_to_its_workspace(box):
    box.run("echo 1 > a", *WORK)
    (box.root / "other").mkdir()
    for subcommand in "changes", "discard", "commit":
        box.refused("no-draft", subcommand, "work", "--workspace", box.root / "other", code=1)
    assert box.output("ls", *WORK, cwd=box.root / "other") == ""
    box.workspace.rename(box.root / "moved")
    box.workspace.mkdir()
    box.refused("workspace-replaced", "commit", "work")
    assert box.output("cat a", *WORK, cwd=box.root / "moved") == "1\n"


@pytest.mark.parametrize("name", ["../x", "a/b", ".hidden", "a b", "x" * 65, "0123456789ab"])
def test_a_bad_name_is_named(box, name):
    assert name in box.run("echo ran", f"--draft={name}", code=2).stderr


def test_a_new_policy_hides_what_the_draft_had_copied(box):
    box.write({"private/a": "secret\n", "notes": "secret\n", "open": "0\n"})
    box.run("for name in private/a private/b notes open; do echo 1 >> $name; done", *WORK)
    box.set_policy({"filesystem": {"denyRead": ["private/", "notes"], "denyWrite": ["open"]}})
    result = box.run("ls; grep -r secret . || true", *WORK)
    assert result.stdout == "open\n" and "notes" in result.stderr
    assert sorted(box.refused("hidden", "commit")["paths"]) == ["notes", "private/a", "private/b"]
    box.refused("denied", "commit", "--only", "open")
    box.ysb("rewind", "1")
    assert box.output("ls", *WORK) == "open\n"
    box.set_policy({})
    assert box.output("cat private/a", *WORK) == "secret\n1\n"
    box.commit("--except", "open")


def test_an_exemption_that_is_withdrawn_hides_the_drafts_copy(box):
    box.write({".env": "secret\n"})
    box.set_policy({"filesystem": {"allowRead": [".env"]}})
    box.run("echo 1 >> .env", *WORK)
    box.set_policy({})
    assert box.output("ls -A", *WORK) == ""


def test_a_looser_policy_does_not_free_a_denied_change(box):
    box.set_policy({"filesystem": {"denyWrite": ["lock"]}})
    box.run("echo 1 > lock", *WORK)
    box.set_policy({})
    box.run("touch lock", *WORK)
    box.refused("denied", "commit")


def test_a_run_keeps_its_own_secret_named_file(box):
    box.run("echo made > .env", *WORK)
    assert box.output("cat .env", *WORK) == "made\n"
    box.refused("held", "commit")


@pytest.mark.parametrize(
    "scripts",
    [
        ["ln -s . here", "ln -s here/.. link"],
        ["ln -s here/.. link", "ln -s . here"],
        ["mkdir bare; > bare/HEAD", "mkdir bare/objects"],
    ],
)
def test_what_is_held_in_one_run_is_held_across_two(box, scripts):
    for script in scripts:
        box.run(script, *WORK)
    box.refused("held", "commit")


def test_ignored_follows_the_drafts_own_list(box):
    box.run("mkdir out; > out/a; echo late > .gitignore", *WORK)
    box.run("> late", *WORK)
    box.run("echo out >> .gitignore", *WORK)
    assert [each["path"] for each in box.json("changes")["changes"] if each["ignored"]] == [
        "late",
        "out",
        "out/a",
    ]


def test_limits_are_on_the_whole_draft(box):
    box.set_policy({"limits": {"draftEntries": 4}})
    box.run("touch a b c", *WORK)
    assert box.report("touch d e", *WORK, code=125)["denials"][0]["code"] == "limit"
    box.run("rm a; touch d e", *WORK)
    assert len(box.changes()) == 4


def test_what_only_checkpoints_hold_counts_against_the_limit(box):
    box.set_policy({"limits": {"draftBytes": 2500}})
    fill = "head -c 1000 /dev/urandom > a"
    box.run(fill, *WORK)
    box.run(fill, *WORK)
    assert "Checkpoints" in box.run(fill, *WORK, code=125).stderr
    box.run("rm a; mkdir d", *WORK)


def test_checkpoints_are_listed_shown_and_rewound(box):
    box.write({"a": "0\n"})
    box.run("echo 1 > a; echo 1 > b", *WORK)
    box.run("echo 2 > a; rm b; exit 3", *WORK, code=3)
    assert [(each["number"], each["changes"], each["exitCode"]) for each in box.json("checkpoints")] == [
        (1, 2, 0),
        (2, 2, 3),
    ]
    assert box.changes("--checkpoint", "2") == {("a", "update", "file"), ("b", "delete", "file")}
    assert "-1\n+2\n" in box.ysb("diff", "--checkpoint", "2").stdout
    assert "-0\n+1\n" in box.ysb("diff", "--checkpoint", "1").stdout
    box.ysb("rewind", "work", "1")
    assert box.output("cat a b", *WORK) == "1\n1\n"
    box.ysb("rewind", "0")
    assert box.changes() == set()
    box.refused("no-draft", "commit", code=1)
    box.ysb("rewind", "2")
    box.commit()
    assert box.tree() == {"a": trees.Entry("file", 0o644, "2\n")}
    assert box.drafts() == []


@pytest.mark.parametrize("words", [["rewind", "7"], ["rewind", "x7"], ["diff", "--checkpoint", "7"]])
def test_an_unknown_checkpoint_is_named(box, words):
    box.run("echo 1 > a", *WORK)
    assert f'"{words[-1]}"' in box.refused("not-found", *words, code=1)["message"]


def test_a_checkpoint_costs_only_what_changed(box):
    box.run("head -c 3000000 /dev/urandom > large; echo 0 > small", *WORK)
    for number in range(5):
        box.run(f"echo {number} >> small; cp large copy; mv copy large", *WORK)
    box.run("true", *WORK)
    assert int(box.shell("du -sk . | cut -f1", cwd=directory_of(box))) < 3300


def test_a_committed_file_shares_nothing_with_the_draft(box):
    box.run("seq 300000 > large; > rest", *WORK)
    box.commit("--only", "large")
    assert (box / "large").stat().st_nlink == 1


def test_discard_throws_away_one_run_and_commit_takes_all(box):
    box.run("echo 1 > a", *WORK)
    assert listed(box.report("rm a", *WORK, "--discard")["changes"]) == {("a", "delete", "file")}
    box.run("false", *WORK, "--commit", code=1)
    assert box.tree() == {}
    box.run("test -f a", *WORK, "--commit")
    assert (box.read("a"), box.drafts()) == ("1\n", [])


def test_git_across_runs(box):
    box.write({"a": "0\n", ".env": "tracked\n"})
    box.shell("git config --global user.name T; git config --global user.email t@example.invalid")
    box.shell("git init -q -b main; git add -A; git commit -qm first; echo secret > .env")
    for number in "123":
        box.run(f"echo {number} > a; git commit -qam {number}", *WORK)
        box.shell("touch a; git status --short")
    box.run("git gc -q --prune=now", *WORK)
    assert box.output("git status --short; git fsck; cat .env; git log --format=%s", *WORK) == (
        "tracked\n3\n2\n1\nfirst\n"
    )
    assert box.json("merge")["paths"] == [{"path": "a", "result": "rebased", "reason": ""}]
    box.commit()
    assert box.shell("git fsck; git status --short; git log -1 --format=%s") == " M .env\n3\n"


def test_a_linked_worktree_across_runs(box):
    box.shell("git config --global user.name T; git config --global user.email t@example.invalid")
    box.shell("git init -q -b main; git commit -q --allow-empty -m first; git worktree add -q ../side")
    side = box.root / "side"
    for number in "12":
        box.run(f"echo {number} > a; git add a; git commit -qm {number}", *WORK, cwd=side)
    box.ysb("commit", cwd=side)
    assert box.shell("git fsck; git status --short; git log --format=%s", cwd=side) == "2\n1\nfirst\n"


def test_the_shell(box):
    box.run("echo earlier > a", *WORK)
    box.variables["SHELL"] = "/bin/bash"
    terminal = Terminal(box)
    terminal.start("shell")
    terminal.expect(r"\(ysb work\)")
    terminal.type("tr a-z A-Z < a | tee b\n")
    terminal.expect("EARLIER")
    terminal.type("exit\n")
    assert "Checkpoint 2 of draft" in terminal.finish()
    terminal.close()
    assert (len(box.changes("work")), box.tree()) == (2, {})
    box.ysb("shell", "other", feed=b"> c\n")
    assert box.changes("other") == {("c", "create", "file")}
    box.refused("several-drafts", "shell", code=1)
