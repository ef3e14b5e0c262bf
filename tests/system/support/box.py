"""A workspace, a home and a state root of one test's own, and ways to call the product on them."""

import base64
import contextlib
import json
import os
import shutil
import subprocess
from pathlib import Path
from subprocess import DEVNULL, PIPE

from support import systems, trees

# Only a hang reaches it. An emulated machine needs more.
PATIENCE = int(os.environ.get("YSB_PATIENCE", "120"))
PYTHON = "/usr/bin/python3"
ROLES = ["drafter", "launcher", "fsreader", "fswriter", "journald"]


def path_of(change):
    return os.fsdecode(base64.b64decode(change["pathBase64"])) if "pathBase64" in change else change["path"]


def listed(changes):
    """The changes in the form of trees.differences."""
    summary = {(path_of(change), change["op"], change["kind"]) for change in changes}
    assert len(summary) == len(changes)
    return summary


class Box:
    def __init__(self, root):
        self.root = root
        self.prefix = Path(os.environ["YSB_PREFIX"])
        self.workspace = root / "project"
        self.home = root / "home"
        self.state_home = root / "state"
        self.variables = {}
        # A command that the product is started through.
        self.under = systems.WITHOUT_NAMESPACES if os.environ.get("YSB_WITHOUT_NAMESPACES") else []
        self._started = []
        self.workspace.mkdir()
        self.home.mkdir()

    def close(self):
        for process in self._started:
            with process:
                process.kill()
        trees.remove(self.root)

    def __truediv__(self, name):
        return self.workspace / name

    @property
    def state(self):
        return self.state_home / "ycode-sandbox"

    @property
    def environment(self):
        return {
            "PATH": "/usr/bin:/bin",
            "LANG": "C.UTF-8",
            "TERM": "xterm",
            "HOME": str(self.home),
            "XDG_STATE_HOME": str(self.state_home),
            **self.variables,
        }

    def component(self, name):
        return self.prefix / "libexec/ycode-sandbox" / name

    def copy_installation(self):
        self.prefix = Path(shutil.copytree(self.prefix, self.root / "installation"))

    def set_policy(self, policy):
        trees.write(self.home, {".config/ycode-sandbox/policy.json": json.dumps(policy)})

    # ---- The workspace

    def write(self, files):
        trees.write(self.workspace, files)

    def read(self, name):
        return (self / name).read_text()

    def tree(self):
        return trees.snapshot(self.workspace)

    def shell(self, script, cwd=None):
        """Runs a script outside the sandbox."""
        command = ["sh", "-ec", script]
        return subprocess.check_output(command, cwd=cwd or self.workspace, env=self.environment, text=True)

    # ---- Processes

    def spawn(self, command, **options):
        """In a session of its own, so that it never finds the terminal of whoever runs the tests."""
        defaults = {"stdin": DEVNULL, "stdout": PIPE, "stderr": PIPE, "cwd": self.workspace}
        options.setdefault("start_new_session", True)
        process = subprocess.Popen(command, env=self.environment, **defaults | options)
        self._started = [*(each for each in self._started if each.returncode is None), process]
        return process

    def start(self, *arguments, under=(), **options):
        return self.spawn([*(under or self.under), self.prefix / "bin/ysb", *arguments], **options)

    @staticmethod
    def finish(process, code=0, feed=None):
        """Checks the exit code unless that is None. The streams come back as lossless text."""
        out, err = (os.fsdecode(stream or b"") for stream in process.communicate(feed, timeout=PATIENCE))
        assert code is None or process.returncode == code, f"{process.args}\n{out[-2000:]}\n{err[-2000:]}"
        return subprocess.CompletedProcess(process.args, process.returncode, out, err)

    def ysb(self, *arguments, code=0, feed=None, **options):
        if feed is not None:
            options["stdin"] = PIPE
        return self.finish(self.start(*arguments, **options), code, feed)

    def json(self, *arguments, **options):
        return json.loads(self.ysb(*arguments, "--json", **options).stdout)

    # ---- Runs

    def run(self, script, *flags, **options):
        return self.ysb("run", *flags, "--", "sh", "-ec", script, **options)

    def output(self, script, *flags, **options):
        return self.run(script, *flags, **options).stdout

    def python(self, program, *flags, **options):
        return self.ysb("run", *flags, "--", PYTHON, "-IS", "-c", program, **options).stdout

    def report(self, script, *flags, **options):
        path = self.root / "report.json"
        path.unlink(missing_ok=True)
        self.run(script, "--report", path, *flags, **options)
        return json.loads(path.read_text())

    def draft(self, script, *flags):
        draft = self.report(script, *flags)["draft"]
        assert draft
        return draft

    def transact(self, script):
        transaction = self.report(script, "--commit")["transaction"]
        assert transaction
        return transaction

    def start_paused(self, before, after=":", *flags, **options):
        """Returns once the command has run `before`. A line on its stdin lets it go on."""
        script = f"{before}\necho paused; read -r line\n{after}"
        process = self.start("run", *flags, "--", "sh", "-ec", script, stdin=PIPE, bufsize=0, **options)
        assert process.stdout.readline() == b"paused\n", self.finish(process, None).stderr
        return process

    @contextlib.contextmanager
    def paused(self, before, after=":", *flags, code=0):
        process = self.start_paused(before, after, *flags)
        yield process
        self.finish(process, code, b"\n")

    # ---- Drafts and history

    def drafts(self):
        return [draft["id"] for draft in self.json("drafts")]

    def changes(self, *draft):
        return listed(self.json("changes", *draft)["changes"])

    def commit(self, *arguments):
        return self.json("commit", *arguments)["transaction"]

    def states(self):
        """Newest first."""
        return [entry["state"] for entry in self.json("log")]

    def refused(self, name, *arguments, code=3):
        """Checks that the subcommand fails with this error and leaves the workspace as it was."""
        before = self.tree()
        error = self.json(*arguments, code=code)["error"]
        assert error["code"] == name, error
        assert error["message"] and error["remedy"]
        assert self.tree() == before
        return error

    def conflicts(self, *arguments):
        return sorted(self.refused("conflict", *arguments)["paths"])

    def round_trip(self, script, *commit_flags):
        """Checks the listing, commit, undo and redo of a script against its effect on a plain copy."""
        before, plain = self.tree(), self.root / "plain"
        subprocess.run(["unshare", "--map-root-user", "cp", "-a", self.workspace, plain], check=True)
        self.shell(script, cwd=plain)
        after = trees.snapshot(plain)
        trees.remove(plain)
        assert listed(self.report(script)["changes"]) == trees.differences(before, after)
        assert self.tree() == before
        for arguments, expected in (["commit", *commit_flags], after), (["undo"], before), (["redo"], after):
            self.ysb(*arguments)
            assert self.tree() == expected, arguments
