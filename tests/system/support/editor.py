"""An editor that follows a commit through inotify, and saves the files next to the one being swapped.

The files are named by number. Each is saved at most once, so every save must still be there at the end.
"""

import collections
import ctypes
import os
import select
import struct

CLOSE_WRITE, MOVED_FROM, MOVED_TO = 0x8, 0x40, 0x80
EVENT = struct.Struct("iIII")
MOMENTS = ["before its swap", "after its swap", "after its swap back"]
libc = ctypes.CDLL(None)


class Editor:
    def __init__(self, directory, files, chance):
        self.directory, self.files, self.chance = directory, files, chance
        self.events = libc.inotify_init1(os.O_NONBLOCK | os.O_CLOEXEC)
        mask = CLOSE_WRITE | MOVED_FROM | MOVED_TO
        assert libc.inotify_add_watch(self.events, os.fsencode(directory), mask) > 0
        self.saves, self.own_renames = {}, set()
        self.front, self.direction = None, 1
        # Time is counted in the commit's renames, in the order that the kernel reported them.
        self.clock, self.saved_at, self.swapped_at = 0, {}, collections.defaultdict(list)

    def _note(self, name, mask, cookie):
        if name == b"saving":
            self.own_renames.add(cookie)
        elif name.isdigit() and mask == MOVED_TO and cookie not in self.own_renames:
            self.front = int(name)
            self.direction = -1 if self.swapped_at[self.front] else self.direction
            self.clock += 1
            self.swapped_at[self.front].append(self.clock)
        elif name.isdigit() and mask != MOVED_FROM and int(name) in self.saves:
            self.saved_at.setdefault(int(name), self.clock)

    def _watch(self):
        try:
            data = os.read(self.events, 1 << 17)
        except BlockingIOError:
            return
        offset = 0
        while offset < len(data):
            _, mask, cookie, size = EVENT.unpack_from(data, offset)
            offset += EVENT.size + size
            self._note(data[offset - size : offset].rstrip(b"\0"), mask, cookie)

    def _save(self, number):
        way = self.saves[number] = self.chance.choice(["in place", "by rename"])
        path = f"{self.directory}/{number:03}"
        written = path if way == "in place" else f"{self.directory}/saving"
        file = os.open(written, os.O_WRONLY | os.O_CREAT | os.O_TRUNC, 0o644)
        os.write(file, b"edit %d" % number)
        os.close(file)
        if written != path:
            os.rename(written, path)

    def _target(self, bold_from):
        # A save that wins its race ends the commit, so those start only some way in. Until then half of
        # the files are spared, to race the rollback with.
        if self.direction < 0 or self.front >= bold_from:
            near = [self.front + step * self.direction for step in (1, 0, -1)]
        else:
            near = [self.front - self.front % 2]
        return next((n for n in near if 0 <= n < self.files and n not in self.saves), None)

    def race(self, process):
        bold_from = self.chance.randint(0, self.files * 5 // 4)
        bold_from = self.chance.choice([bold_from, self.files - 10])
        while process.poll() is None:
            self._watch()
            target = None if self.front is None else self._target(bold_from)
            if target is None:
                select.select([self.events, process.stdout], [], [], 1)
            else:
                self._save(target)
        self._watch()
        os.close(self.events)

    def races(self):
        """Each save between the commit's first rename and its last: its way, its place among its own
        file's swaps, and whether no other rename came between it and one of those."""
        for number, time in self.saved_at.items():
            swaps = self.swapped_at[number]
            if 0 < time < self.clock:
                moment = MOMENTS[min(sum(swap <= time for swap in swaps), 2)]
                yield self.saves[number], moment, time in swaps or time + 1 in swaps
