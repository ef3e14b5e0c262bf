"""Runs the system tests on an installed tree: run.py PREFIX [PYTEST ARGUMENT]...

Root passes every permission check, so as root this runs the tests twice from a copy that anyone can
read: most of them as `nobody`, then those marked `root` as root.
"""

import os
import pwd
import shutil
import signal
import subprocess
import sys
import tempfile
from pathlib import Path

HERE = Path(__file__).resolve().parent
SECOND_GROUP = 100
NOTHING_SELECTED = 5


def pytest(tests, prefix, arguments, **identity):
    env = {**os.environ, "YSB_PREFIX": str(prefix), "PYTHONDONTWRITEBYTECODE": "1", "PYTHONHASHSEED": "0"}
    command = [sys.executable, "-m", "pytest", *arguments]
    return subprocess.run(command, cwd=tests, env=env, check=False, **identity).returncode


def as_both_users(prefix, arguments):
    nobody = pwd.getpwnam("nobody")
    identity = {"user": nobody.pw_uid, "group": nobody.pw_gid, "extra_groups": [SECOND_GROUP]}
    arguments = [*arguments, "--only-this-user"]
    with tempfile.TemporaryDirectory(prefix="ysb-tests-") as copy:
        tests = shutil.copytree(HERE, Path(copy, "tests"))
        prefix = shutil.copytree(prefix, Path(copy, "prefix"))
        subprocess.run(["chmod", "-R", "a+rX", copy], check=True)
        codes = {pytest(tests, prefix, arguments, **identity), pytest(tests, prefix, arguments)}
    return max(codes - {NOTHING_SELECTED}, key=abs, default=NOTHING_SELECTED)


def main():
    if len(sys.argv) < 2:
        return __doc__
    # A shell's background job ignores these, and so would every ysb that a test interrupts.
    for number in signal.SIGINT, signal.SIGQUIT, signal.SIGHUP:
        if signal.getsignal(number) == signal.SIG_IGN:
            signal.signal(number, signal.SIG_DFL)
    prefix, arguments = Path(sys.argv[1]).resolve(), sys.argv[2:]
    return as_both_users(prefix, arguments) if os.geteuid() == 0 else pytest(HERE, prefix, arguments)


if __name__ == "__main__":
    sys.exit(main())
