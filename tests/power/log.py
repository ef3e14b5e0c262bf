"""What a recording wrote and flushed, and the states in which a power cut could leave the disks."""

import random
import struct
from collections.abc import Iterator
from dataclasses import dataclass

BLOCK = 4096
ZEROS = bytes(BLOCK)

# Block number to content. A missing block is zeros.
Image = dict[int, bytes]
# Disk and block number to content.
Blocks = dict[tuple[int, int], bytes]

_ENTRY = struct.Struct("=QII")
_TORN = 0.1


@dataclass(frozen=True)
class Event:
    """A write, or with no blocks a flush. `end` is where it ends in the log."""

    disk: int
    blocks: Blocks
    end: int


@dataclass(frozen=True)
class Cut:
    """The power fails once the log is `position` bytes long. `blocks` lie on top of `flushed`."""

    position: int
    flushed: list[Image]
    blocks: Blocks
    fingerprint: int

    def images(self) -> list[Image]:
        images = [dict(image) for image in self.flushed]
        for (disk, number), content in self.blocks.items():
            images[disk][number] = content
        return images


def parse(log: bytes) -> list[Event]:
    events, at = [], 0
    while at < len(log):
        offset, size, disk = _ENTRY.unpack_from(log, at)
        if offset % BLOCK or size % BLOCK:
            raise ValueError(f"a write of {size} bytes at {offset} is not in whole blocks")
        start = at + _ENTRY.size
        at = start + size
        contents = (log[each : each + BLOCK] for each in range(start, at, BLOCK))
        blocks = {(disk, number): content for number, content in enumerate(contents, offset // BLOCK)}
        events.append(Event(disk, blocks, at))
    return events


class _Moment:
    """The disks after a prefix of the log: what is flushed, and the writes that their caches hold."""

    def __init__(self, position: int, flushed: list[Image], fingerprint: int, cached: list[Event]) -> None:
        self.position, self.flushed, self.fingerprint, self.cached = position, flushed, fingerprint, cached

    def cut(self, blocks: Blocks) -> Cut:
        # It depends on content alone, so that two ways to the same bytes count as one state.
        fingerprint = self.fingerprint
        for (disk, number), content in blocks.items():
            fingerprint ^= hash((disk, number, self.flushed[disk].get(number, ZEROS)))
            fingerprint ^= hash((disk, number, content))
        return Cut(self.position, self.flushed, blocks, fingerprint)

    def keeping(self, disks: set[int]) -> Cut:
        kept = (write for write in self.cached if write.disk in disks)
        return self.cut({place: content for write in kept for place, content in write.blocks.items()})

    def keeping_some(self, chance: random.Random) -> Cut:
        share = chance.random()
        blocks: Blocks = {}
        for write in self.cached:
            if chance.random() < _TORN:
                blocks.update(block for block in write.blocks.items() if chance.random() < share)
            elif chance.random() < share:
                blocks.update(write.blocks)
        return self.cut(blocks)

    def after(self, event: Event) -> "_Moment":
        if event.blocks:
            return _Moment(event.end, self.flushed, self.fingerprint, [*self.cached, event])
        cut = self.keeping({event.disk})
        others = [write for write in self.cached if write.disk != event.disk]
        return _Moment(event.end, cut.images(), cut.fingerprint, others)


def _moments(start: list[Image], events: list[Event]) -> Iterator[_Moment]:
    moment = _Moment(0, start, 0, [])
    yield moment
    for event in events:
        moment = moment.after(event)
        yield moment


def cuts(start: list[Image], events: list[Event], subsets: int, chance: random.Random) -> list[Cut]:
    """After every prefix: none of the unflushed writes, all, each disk's alone, and random subsets.

    A state that several prefixes can leave is listed once, at the latest, where most has been promised.
    """
    disks = range(len(start))
    extremes = [set(), set(disks), *({disk} for disk in disks)]
    found: dict[int, Cut] = {}
    for moment in _moments(start, events):
        possible = [moment.keeping(kept) for kept in extremes]
        possible += [moment.keeping_some(chance) for _ in range(subsets)]
        found.update((cut.fingerprint, cut) for cut in possible)
    return sorted(found.values(), key=lambda cut: cut.position)
