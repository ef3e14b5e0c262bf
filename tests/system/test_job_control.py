"""An interactive shell on the private terminal. test_terminal.py has Ctrl-C, Ctrl-Z and one resize."""

import pytest
from support.terminal import Terminal


@pytest.fixture
def shell(box):
    terminal = Terminal(box)
    terminal.start("run", "--pty", "--", "env", "PS1=ready> ", "bash", "--norc", "-i")
    terminal.expect("ready> ")
    yield terminal
    terminal.close()


def enter(shell, keys, answer):
    shell.type(keys)
    shell.expect(answer)


def test_a_stopped_job_comes_back_with_the_new_size(shell):
    enter(shell, "sh -c 'echo $((6 * 7))nd; read -r line; stty size'\r", "42nd")
    enter(shell, "\x1a", "(?s)Stopped.*ready> ")
    shell.resize(40, 120)
    enter(shell, "until [ \"$(stty size)\" = '40 120' ]; do :; done; echo $((6 * 8))th; fg\r", "48th")
    enter(shell, "line\r", "(?s)40 120.*ready> ")
    shell.type("exit 0\r")
    shell.finish()


def test_control_c_ends_only_the_job_in_front(shell):
    enter(shell, "sleep 300 & sh -c 'echo $((6 * 7))nd; exec sleep 301'\r", "42nd")
    enter(shell, "\x03", "ready> ")
    enter(shell, "echo status $?; jobs\r", "(?s)status 130.*Running +sleep 300")
    shell.type("exit 0\r")
    shell.finish()


def test_a_job_behind_stops_when_it_reads(shell):
    enter(shell, "cat & wait $!; jobs -l\r", r"Stopped \(tty input\)")
    shell.type("exit 0\rexit 0\r")
    shell.finish()
