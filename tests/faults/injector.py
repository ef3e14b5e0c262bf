"""The harness's side of inject.c."""

import mmap
import struct
from collections.abc import Iterator
from contextlib import contextmanager
from enum import IntEnum
from pathlib import Path
from typing import NamedTuple

from tests.crash import namespace
from tests.faults import seam

_ROLES = ("fswriter", "journald")
_FUNCTIONS = [function.name for function in seam.functions()]
_FUNCTIONS_MAX = 128
_ORDER = struct.Struct("=5I")
_RESULT = struct.Struct(f"=I{len(_ROLES) * _FUNCTIONS_MAX}I")
_BLANK = bytes(_ORDER.size + _RESULT.size)


class Kind(IntEnum):
    ENOSPC = 1
    EIO = 2
    KILL = 3
    LASTING = 4  # this call and every later one, in both roles, except those on their pipes


class Point(NamedTuple):
    role: str
    function: str
    call: int


class Fault(NamedTuple):
    point: Point
    kind: Kind

    def __str__(self) -> str:
        return ":".join(map(str, (*self.point, self.kind.name)))


class Observed:
    fired = False
    points: list[Point]


class Injector:
    def __init__(self, home: Path) -> None:
        path = home / "faults"
        path.write_bytes(_BLANK)
        with namespace.give_to_user(path).open("r+b") as file:
            self._board = mmap.mmap(file.fileno(), len(_BLANK))

    @contextmanager
    def armed(self, fault: Fault | None, days_ahead: int) -> Iterator[Observed]:
        """Once the block has ended, says whether the fault struck, and which calls were made."""
        self._board[:] = _BLANK
        order = (0, 0, 0, 0)
        if fault:
            role, function, call = fault.point
            order = (fault.kind, _ROLES.index(role), _FUNCTIONS.index(function), call)
        _ORDER.pack_into(self._board, 0, *order, days_ahead)
        observed = Observed()
        try:
            yield observed
        finally:
            observed.fired, *calls = _RESULT.unpack_from(self._board, _ORDER.size)
            self._board[:] = _BLANK
        observed.points = [
            Point(role, function, call + 1)
            for row, role in enumerate(_ROLES)
            for column, function in enumerate(_FUNCTIONS)
            for call in range(calls[row * _FUNCTIONS_MAX + column])
        ]
