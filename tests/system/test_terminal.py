"""The prompt, the private terminal, and what reaches the person's own."""

import fcntl
import os
import signal
import subprocess

import pytest
from support.box import PATIENCE
from support.terminal import COLOUR, Terminal

QUESTION = r"(?i)\[k\]eep"
TRICKS = ["\x1b]0;", "\x1b[2J", "\x07", "\u202e", "\u200b", "\u009b"]


@pytest.fixture
def terminal(box):
    terminal = Terminal(box)
    yield terminal
    terminal.close()


@pytest.mark.parametrize(("key", "files", "drafts"), [("c", ["a"], 0), ("k", [], 1), ("x", [], 0)])
def test_answers(box, terminal, key, files, drafts):
    settings = terminal.settings()
    terminal.run("echo 1 > a")
    terminal.expect(QUESTION)
    terminal.type(key + "\n")
    terminal.finish()
    assert (list(box.tree()), len(box.drafts())) == (files, drafts)
    assert terminal.settings() == settings


def test_the_diff_is_shown_and_the_question_repeated(box, terminal):
    terminal.run("echo $((6 * 7))nd > a")
    terminal.expect(QUESTION)
    terminal.type("d\n")
    terminal.expect("42nd")
    terminal.expect(QUESTION)
    terminal.type("c\n")
    terminal.finish()
    assert box.read("a") == "42nd\n"


@pytest.mark.parametrize("key", ["\x03", "\x04"])
def test_leaving_the_question_keeps_the_draft(box, terminal, key):
    settings = terminal.settings()
    terminal.run("echo 1 > a")
    terminal.expect(QUESTION)
    terminal.type(key)
    terminal.process.wait(PATIENCE)
    assert (box.tree(), len(box.drafts()), terminal.settings()) == ({}, 1, settings)


@pytest.mark.parametrize("output", [{}, {"stdout": subprocess.DEVNULL}], ids=["pty", "no-pty"])
def test_keys_typed_ahead_answer_nothing(box, terminal, output):
    terminal.type("c\n" * 1000)
    terminal.run("echo 1 > a", **output)
    terminal.expect(QUESTION)
    terminal.type("k\n")
    terminal.finish()
    assert (box.tree(), len(box.drafts())) == ({}, 1)


def test_no_question_without_changes(terminal):
    terminal.run("echo hello")
    assert terminal.finish().split() == ["hello"]


def test_the_command_has_a_terminal_of_its_own(terminal):
    terminal.run("test -t 0; test -t 1; test -t 2; stat -Lc %d:%i /dev/stdin; echo ok > /dev/tty")
    ours = os.fstat(terminal.device)
    theirs, word = terminal.finish().split()
    assert word == "ok" and theirs != f"{ours.st_dev}:{ours.st_ino}"


def test_the_callers_terminal_is_not_handed_in_without_a_pty(box, terminal):
    with (box.root / "log").open("w") as log:
        terminal.run("for n in 0 1 2; do test -t $n || echo no; done; (: < /dev/tty) || echo no", stdout=log)
        terminal.finish()
    assert (box.root / "log").read_text().split() == ["no"] * 4


def test_pty_flag_without_a_terminal(box):
    assert box.output("test -t 0; test -t 1; echo yes", "--pty").split() == ["yes"]


def test_typing_reaches_the_command(terminal):
    terminal.run('echo ready; read -r line; echo "<$line>"')
    terminal.expect("ready")
    terminal.type("words\r")
    assert "<words>" in terminal.finish()


def test_control_c_reaches_the_command(terminal):
    terminal.run("trap 'exit 9' INT; echo ready; while :; do sleep 0.05 || :; done")
    terminal.expect("ready")
    terminal.type("\x03")
    assert "ready" in terminal.finish(9)


def test_size_and_resizing(terminal):
    terminal.run("trap 'stty size; exit' WINCH; stty size; while :; do sleep 0.05; done")
    terminal.expect("24 100")
    terminal.resize(31, 77)
    assert "31 77" in terminal.finish()


def test_job_control(terminal):
    terminal.start("run", "--", "bash", "--norc", "-i")
    terminal.type("sh -c 'echo $((6 * 7))nd; exec sleep 300'\r")
    terminal.expect("42nd")
    terminal.type("\x1a")
    terminal.expect("Stopped")
    terminal.type("exit 5\rexit 5\r")
    assert "no job control" not in terminal.finish(5)


def test_the_terminal_is_restored_after_a_signal(terminal):
    settings = terminal.settings()
    terminal.run("echo ready; sleep 300")
    terminal.expect("ready")
    terminal.process.terminate()
    terminal.finish(128 + signal.SIGTERM)
    assert terminal.settings() == settings


@pytest.mark.parametrize("subcommand", ["changes", "diff"])
def test_colour_only_on_a_terminal(box, terminal, subcommand):
    box.draft("echo 1 > a")
    terminal.start(subcommand)
    assert COLOUR.search(terminal.finish())
    assert "\x1b" not in box.ysb(subcommand).stdout


def test_review_and_history_escape_names_commands_and_content(box, terminal):
    trick = "mark" + "".join(TRICKS)
    script = f"echo '{trick}' > '{trick}'"
    box.transact(script)
    terminal.run(f": '{trick}'; {script.replace('>', '>>')}")
    terminal.expect(QUESTION)
    terminal.type("k\n")
    terminal.finish()
    box.write({trick: "edited"})
    for line in "changes", "diff", "drafts", "log", "commit", "maintain audit", "maintain runs":
        start = len(terminal.shown)
        terminal.start(*line.split())
        terminal.finish(3 if line == "commit" else 0)
        assert b"mark" in terminal.shown[start:], line
    assert [each for each in TRICKS if each.encode() in terminal.shown] == []


def test_a_long_wait_shows_progress(box, terminal):
    draft = box.draft("echo 1 > a")
    (directory,) = box.state.glob(f"drafts/*/{draft}")
    lease = os.open(directory, os.O_RDONLY)
    fcntl.flock(lease, fcntl.LOCK_EX)
    terminal.start("commit")
    terminal.expect(r"(?i)\r[^\n]*committing")
    assert box.tree() == {}
    os.close(lease)
    assert "committing" not in terminal.finish().lower()
    assert box.read("a") == "1\n"
