"""Where no overlay can be mounted, the view is a copy that is kept between runs."""

import json
import os
import signal

import pytest
from support import systems, trees
from support.box import PYTHON
from support.lane import Lane

# Reading first makes the page writable at once, and then a tmpfs does not note the write.
WRITE_THROUGH_A_MAPPING = """
import mmap
with open("a", "r+b") as file, mmap.mmap(file.fileno(), 0) as mapped:
    mapped[0] += 1
"""


@pytest.fixture
def box(box):
    trees.write(box.root, {"volume/kept": "mounted\n", "volume/.env": "made-up", "project/mnt/": ""})
    box.under = systems.with_submount(box.root / "volume", box / "mnt")
    return box


def copies(box):
    return sorted((box.state / "cache/copies").glob("*/project"))


def test_a_submount_is_shown_without_its_secrets(box):
    assert box.output("pwd; ls -A mnt; cat mnt/kept") == f"{box.workspace}\nkept\nmounted\n"
    assert box.report("true")["isolation"]["view"] == "copy"
    assert not list(box.state.rglob(".env"))


def test_the_main_job(box):
    box.write({"a": "1", "d/b": "2", "d/e/c": "3", "gone/x": "4", "kind": "5", "same": "6"})
    box.round_trip(
        "echo 7 > a; mv d f; rm -r gone kind; mkdir -m 700 kind; ln -s a link; touch same; > f/new"
    )


def test_runs_in_a_row_share_one_copy(box):
    box.write({f"d/{number}": "" for number in range(3000)})
    script = 'for n in 1 2 3 4; do "$0" run --discard -- touch d/$n 2> /dev/null; done'
    box.finish(box.spawn([*box.under, "sh", "-ec", script, box.prefix / "bin/ysb"]))
    assert len(copies(box)) == 1


def test_a_secret_outlives_the_removal_of_its_parent(box):
    box.write({"d/.env": "made-up", "d/a": "1"})
    box.transact("rm -r d")
    assert os.listdir(box / "d") == [".env"]


def test_a_file_that_was_left_out_is_neither_removed_nor_replaced(box):
    box.write({"d/a": "1", "d/closed": "precious", "log": "precious"})
    box.shell("chmod 200 d/closed log")
    box.transact("mv d e")
    assert (os.listdir(box / "d"), os.listdir(box / "e")) == (["closed"], ["a"])
    box.draft("echo more >> log")
    assert box.json("commit", code=None)["error"]["paths"] == ["log"]
    assert box.shell("chmod 600 log; cat log") == "precious"


def test_a_run_sees_the_present_workspace_and_nothing_of_an_earlier_run(box):
    box.write({"a": "1", "d/b": "2", "d/e/c": "3", "edited": "old"})
    look = "find . -path ./mnt -prune -o -printf '%p %m %T@\\n' | sort; cat a d/b d/e/c edited"
    box.run("cp -p a t; echo 9 > a; touch -r t a; ln d/b l; echo 8 > l; rm l; chmod 0 d/e d .", "--discard")
    box.write({"edited": "new"})
    assert box.output(look) == box.shell(look)


def test_what_did_not_change_is_not_copied_again(box):
    box.write({"a": "1", "b": "1"})
    before = box.output("stat -c %z a b").splitlines()
    box.write({"b": "2"})
    after = box.output("stat -c %z a b").splitlines()
    assert before[0] == after[0] and before[1] != after[1]


def test_a_file_that_becomes_hidden_leaves_the_copy(box):
    box.write({"notes": "made-up"})
    box.run("cat notes")
    box.set_policy({"filesystem": {"denyRead": ["notes"]}})
    box.run("cat notes", code=1)
    assert not list(box.state.rglob("notes"))


def test_an_edit_during_the_run_conflicts(box):
    box.write({"a": "1", "b": "1", "c": "1"})
    with box.paused(":", "echo run > a; echo run > b"):
        box.write({"a": "person", "c": "person"})
    assert box.conflicts("commit") == ["a"]


def test_runs_at_once_have_a_copy_each(box):
    box.write({"a": "1"})
    with box.paused("echo 2 > a", "grep -q 2 a"):
        assert box.output("cat a; echo 3 > b") == "1"
    assert sorted(map(box.changes, box.drafts()), key=min) == [
        {("a", "update", "file")},
        {("b", "create", "file")},
    ]
    assert len(copies(box)) == 2


def test_a_killed_run_leaves_nothing_for_the_next(box):
    box.write({"a": "1"})
    process = box.start_paused("echo 2 > a")
    os.killpg(process.pid, signal.SIGKILL)
    process.wait()
    assert box.output("cat a") == "1" and not box.drafts()


def test_cleanup_removes_an_old_copy(box):
    box.run("true")
    assert box.json("maintain", "cleanup")["removed"] == []
    os.utime(copies(box)[0].parent / ".ycode-sandbox-stamp", (1, 1))
    assert len(box.json("maintain", "cleanup")["removed"]) == 1 and not copies(box)


def test_only_what_the_run_writes_counts_towards_its_limits(box):
    box.write({"large": "x" * 100_000})
    box.set_policy({"limits": {"fileBytes": 1000}})
    box.run("sleep 0.5")
    report = box.report("cp large another; exec sleep 100", code=125)
    assert "fileBytes" in json.dumps(report["denials"]) and not box.drafts()
    assert box.output("ls") == "large\nmnt\n"


def test_a_secret_that_appears_is_never_seen(box):
    process = box.start_paused(":", "cat mnt/.netrc")
    trees.write(box.root, {"volume/.netrc": "made-up"})
    process.wait(timeout=60)
    assert "mnt/.netrc" in box.finish(process, 125).stderr


@pytest.mark.parametrize("kind", ["ramfs", "tmpfs"])
def test_a_state_root_that_keeps_neither_attributes_nor_exact_times(box, kind):
    box.write({"a": "1"})
    box.state_home.mkdir()
    prepare = f'mount -t {kind} none "$1"' + ('; mount --bind "$2" "$2"' if kind == "tmpfs" else "")
    script = '"$0" run --commit --report "$2" -- python3 -c "$1" && "$0" run -- cat a'
    under = systems.prepared_by(prepare, box.state_home, box / "mnt")
    command = ["sh", "-c", script, box.prefix / "bin/ysb", WRITE_THROUGH_A_MAPPING, box.root / "report"]
    assert box.finish(box.spawn([*under, *command])).stdout == box.read("a") == "2"
    assert json.loads((box.root / "report").read_text())["isolation"]["view"] == "copy"


def test_blocks_cannot_be_exchanged_behind_the_ctime(box):
    box.write({"a": "1"})
    program = """
import errno, fcntl
try:
    fcntl.ioctl(open("a", "r+"), 0xC028660F, bytes(40))  # EXT4_IOC_MOVE_EXT, with no donor
except OSError as error:
    print(errno.errorcode[error.errno])
"""
    if box.finish(box.spawn([PYTHON, "-c", program])).stdout == "ENOTTY\n":
        pytest.skip("needs ext4")
    assert box.python(program) == "ENOTTY\n"


def test_a_copy_is_not_kept_unless_the_launcher_saw_the_run_end(box):
    lane = Lane(box)
    plan = lane.plan(argv=["true"])
    assert len(copies(box)) == 1
    lane.drafter.ask("seal_draft", {"result": {"run_id": plan["run_id"]}})
    assert not copies(box)


def test_a_lasting_host_sees_each_change_on_both_sides(box):
    box.write({"a": "1", "d/b": "1"})
    os.link(box / "d/b", box.root / "twin")
    lane = Lane(box)

    def output(script):
        lane.prepare()
        text = lane.output(script)
        assert lane.was_prepared
        return text

    assert [output("cat a") for _ in range(3)] == ["1"] * 3
    (box.root / "twin").write_text("2")
    assert output("cat d/b") == "2"
    (box.root / "twin").unlink()
    for script in "echo 3 > a", "rm d/b", "ln a d/l; echo 4 > d/l; rm d/l", "chmod 700 d":
        output("true")
        count = len(box.drafts())
        output(script)
        assert len(box.drafts()) == count + 1, script
        assert output("cat a d/b; stat -c %a d") == "12755\n"
    box.write({"a": "5"})
    assert output("cat a") == "5"
