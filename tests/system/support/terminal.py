"""Runs ysb on a pseudo-terminal, and plays the person in front of it."""

import fcntl
import os
import re
import select
import struct
import termios

from support.box import PATIENCE

COLOUR = re.compile(r"\x1b\[[0-9;]*m")
# Drawn and erased again whenever a step happens to be slow.
PROGRESS = re.compile(r"\x1b\[m *\r\x1b\[K(\r[\w ]+\.\.\. \d+\.\d s\x1b\[K)+\r\x1b\[K")


class Terminal:
    def __init__(self, box):
        self.box = box
        self.keyboard, self.device = os.openpty()
        self.shown = b""
        self.seen = 0
        self.process = None
        self.resize(24, 100)

    def close(self):
        os.close(self.keyboard)
        os.close(self.device)

    def start(self, *arguments, **options):
        def take_control():
            fcntl.ioctl(self.device, termios.TIOCSCTTY, 0)

        streams = dict.fromkeys(["stdin", "stdout", "stderr"], self.device)
        self.process = self.box.start(*arguments, preexec_fn=take_control, **streams | options)

    def run(self, script, *flags, **options):
        self.start("run", *flags, "--", "sh", "-ec", script, **options)

    def resize(self, rows, columns):
        fcntl.ioctl(self.keyboard, termios.TIOCSWINSZ, struct.pack("HHHH", rows, columns, 0, 0))

    def type(self, keys):
        os.write(self.keyboard, keys.encode())

    def settings(self):
        return termios.tcgetattr(self.device)

    def _read(self):
        """False once the process has ended and all of its output is read."""
        for _ in range(PATIENCE * 50):
            ended = self.process.poll() is not None
            if select.select([self.keyboard], [], [], 0.02)[0]:
                self.shown += os.read(self.keyboard, 65536)
                return True
            if ended:
                return False
        raise AssertionError(f"nothing more came after {self.shown!r}")

    def expect(self, pattern):
        """Waits for the pattern in what follows the last match."""
        while not (match := re.compile(pattern.encode()).search(self.shown, self.seen)):
            assert self._read(), f"no {pattern!r} in {self.shown!r}"
        self.seen = match.end()

    def finish(self, code=0):
        while self._read():
            pass
        assert self.process.returncode == code, self.shown
        return PROGRESS.sub("", os.fsdecode(self.shown))
