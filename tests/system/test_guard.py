"""A secret that first appears during a run ends it. Ordinary work on the host does not."""

import json
import os
import secrets
import signal
from subprocess import PIPE

import pytest
from support.box import PATIENCE
from support.processes import mentioning, role_of, status_of, wait_until

KEY = "printf -- '-----BEGIN PRIVATE KEY-----\\nmade-up\\n'"
# What the host does, and the path that the denial must name.
APPEARANCES = {
    "file": ("echo 1 > d/.env", "d/.env"),
    "renamed file": ("mv d/plain d/tls.key", "d/tls.key"),
    "secret directory": ("mkdir d/.aws", "d/.aws"),
    "in a new directory": ("mkdir -p e/f/g; echo 1 > e/f/g/.env", "e/f/g/.env"),
    "in a moved-in directory": ("mkdir -p ../e/f; echo 1 > ../e/f/.env; mv ../e d/e", "d/e/f/.env"),
    "in a renamed directory": ("mv old moved", "moved/.env"),
    "key added to a pem": (f"{KEY} >> d/cert.pem", "d/cert.pem"),
    "token added to npmrc": ("echo _authToken=made-up >> .npmrc", ".npmrc"),
    "hard link": ("ln old/.env d/twin", "d/twin"),
    "symlink": ("ln -s plain d/.env", "d/"),
    "by the policy": ("echo 1 > d/a.private", "d/a.private"),
}
ORDINARY = {
    "edits": "echo 2 >> d/plain; echo 1 > d/t; mv d/t d/plain; mkdir -p e/f; touch e/f/a; mv e g",
    "lookalikes": "echo 1 > .env.example; echo 1 >> d/cert.pem; mkdir node_modules; touch node_modules/.env",
    "removal": "rm -rf d old",
    "churn": "for n in $(seq 20); do mkdir -p e/f/g; touch e/f/g/a e/b; rm -rf e; done",
    "secret saved in place": "echo 2 > old/.env",
    "secret saved by rename": "echo 2 > ../t; mv ../t old/.env",
    "secret removed and saved": "rm old/.env; echo 2 > old/.env",
}


class Run:
    """A command that waits for a line, in a workspace that the drafter is already watching."""

    def __init__(self, box, watched=True):
        box.write({"d/plain": "1", "d/cert.pem": "public\n", ".npmrc": "", "old/.env": "made-up"})
        box.set_policy({"filesystem": {"denyRead": ["*.private"]}})
        self.box, self.report, self.word = box, box.root / "guarded.json", secrets.token_hex(8)
        self.host = box.start_paused(f": {self.word}", "test ! -e old/.env", "--report", self.report)
        self.drafter = role_of(self.host, "drafter")
        if watched:
            self.await_watches(3)

    def await_watches(self, count):
        wait_until(lambda: self.watches() == count and status_of(self.drafter)["State"].startswith("S"))

    def watches(self):
        count, directory = 0, f"/proc/{self.drafter}/fdinfo"
        for name in os.listdir(directory):
            try:
                with open(f"{directory}/{name}") as info:
                    count += info.read().count("inotify wd:")
            except (FileNotFoundError, ProcessLookupError):
                continue
        return count

    def settle(self):
        """The drafter has slept twice more, so it has had a whole turn since the host's last change."""

        def naps():
            assert self.host.poll() is None, self.box.finish(self.host, None).stderr
            return int(status_of(self.drafter)["voluntary_ctxt_switches"])

        first = naps()
        wait_until(lambda: naps() >= first + 2)

    def command_is_dead(self):
        return set(mentioning(self.word)) <= {self.host.pid}

    def denial(self):
        wait_until(self.command_is_dead)
        errors = self.box.finish(self.host, 125).stderr
        (denial,) = json.loads(self.report.read_text())["denials"]
        assert denial["message"] in errors and denial["remedy"] in errors
        return denial

    def survives(self):
        self.settle()
        self.box.finish(self.host, 0, b"\n")
        return json.loads(self.report.read_text())["denials"] == []


@pytest.mark.parametrize("how", APPEARANCES)
def test_a_new_secret_ends_the_run(box, how):
    script, path = APPEARANCES[how]
    run = Run(box)
    box.shell(script)
    denial = run.denial()
    assert denial["code"] == "secret-appeared" and path in denial["message"]


def test_a_new_secret_at_the_very_start(box):
    run = Run(box, watched=False)
    box.write({"d/.env": "1"})
    assert run.denial()["code"] == "secret-appeared"


def test_a_directory_made_during_the_run_is_watched_too(box):
    run = Run(box)
    box.write({"e/f/": ""})
    run.await_watches(5)
    box.write({"e/f/.env": "1"})
    assert "e/f/.env" in run.denial()["message"]


def test_a_new_secret_ends_the_run_while_the_host_is_suspended(box):
    run = Run(box)
    # What Ctrl-Z does: the roles get SIGTSTP too. The kernel drops it for a group with no shell above.
    for role in "drafter", "launcher":
        ignored = int(status_of(role_of(run.host, role))["SigIgn"], 16)
        assert ignored & 1 << (signal.SIGTSTP - 1)
    run.host.send_signal(signal.SIGSTOP)
    wait_until(lambda: status_of(run.host.pid)["State"].startswith("T"))
    assert not run.command_is_dead()
    box.write({"d/.env": "1"})
    wait_until(run.command_is_dead)
    run.host.send_signal(signal.SIGCONT)
    assert run.denial()["code"] == "secret-appeared"


def test_a_run_does_not_outlive_its_guard(box):
    run = Run(box)
    run.host.send_signal(signal.SIGSTOP)
    os.kill(run.drafter, signal.SIGKILL)
    wait_until(run.command_is_dead)
    run.host.send_signal(signal.SIGCONT)
    box.finish(run.host, 125)


def test_a_command_cannot_take_over_the_guards_lock(box):
    host = box.start_paused("exec 9< .; flock -n 9")
    box.write({".env": "1"})
    assert host.wait(PATIENCE) == 125


def test_the_changes_of_an_ended_run_are_kept_but_not_committed(box):
    host = box.start_paused("echo 1 > a", ":", "--commit")
    box.write({".env": "1"})
    host.wait(PATIENCE)
    box.finish(host, 125)
    assert set(box.tree()) == {".env"} and box.changes() == {("a", "create", "file")}


@pytest.mark.parametrize("how", ORDINARY)
def test_ordinary_work_on_the_host_does_not(box, how):
    run = Run(box)
    box.shell(ORDINARY[how])
    assert run.survives()


def test_another_commit_and_its_undo_do_not(either_box):
    run = Run(either_box)
    either_box.transact("echo 2 > d/plain; rm d/cert.pem; mkdir e; echo 1 > e/a; echo 1 > old/a")
    either_box.ysb("undo")
    assert run.survives()


def test_a_secret_that_the_command_makes_does_not(box):
    assert box.report("echo 1 > .env; sleep 0.1; cat .env")["denials"] == []


def test_the_host_does_not_wait_while_the_watches_are_retired(box):
    log = box.root / "strace.log"
    tracing = ["strace", "-fyo", log, "-e", "trace=inotify_init1,close,wait4"]
    process = box.start("run", "--", "sh", "-c", "touch f; read line", under=tracing, stdin=PIPE)
    wait_until(lambda: log.exists() and "inotify_init1" in log.read_text())
    box.finish(process, 0, b"\n")
    lines = log.read_text().splitlines()
    (drafter,) = {line.split()[0] for line in lines if "inotify_init1" in line}
    assert any("wait4(" in line for line in lines)
    assert [
        line for line in lines if f"wait4({drafter}," in line or ("close(" in line and "inotify>" in line)
    ] == []
    assert box.changes() == {("f", "create", "file")}
