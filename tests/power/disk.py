"""Disk images in memory, and loop devices on them."""

import errno
import fcntl
import mmap
import os
import struct
import time
from collections.abc import Iterator
from pathlib import Path

from tests.power.log import BLOCK, ZEROS, Image

_LOOP_CTL_GET_FREE, _LOOP_CONFIGURE, _BLKFLSBUF = 0x4C82, 0x4C0A, 0x1261
_LO_FLAGS_AUTOCLEAR = 4
_LOOP_CONFIG = struct.Struct("=II52xI240x")  # the file, the block size and the flags
_RELEASE_SECONDS = 60


class Loop:
    """A free loop device. The kernel takes it back once it is closed and unmounted, even after a kill."""

    def __init__(self, backing: Path) -> None:
        with backing.open("r+b", buffering=0) as file, open("/dev/loop-control", "rb") as control:
            config = _LOOP_CONFIG.pack(file.fileno(), BLOCK, _LO_FLAGS_AUTOCLEAR)
            while not self._claim(fcntl.ioctl(control, _LOOP_CTL_GET_FREE), config):
                pass

    def _claim(self, number: int, config: bytes) -> bool:
        self.path = Path(f"/dev/loop{number}")
        self._device = os.open(self.path, os.O_RDWR)
        try:
            fcntl.ioctl(self._device, _LOOP_CONFIGURE, config)
        except OSError as error:
            os.close(self._device)
            if error.errno != errno.EBUSY:
                raise
            return False
        return True

    def forget(self) -> None:
        """Waits until no file system has the device, then drops the kernel's cache of it."""
        deadline = time.monotonic() + _RELEASE_SECONDS
        while True:
            try:
                os.close(os.open(self.path, os.O_RDONLY | os.O_EXCL))
                break
            except OSError as error:
                if error.errno != errno.EBUSY or time.monotonic() > deadline:
                    raise
                time.sleep(0.001)
        fcntl.ioctl(self._device, _BLKFLSBUF)

    def close(self) -> None:
        os.close(self._device)


class Disk:
    """A sparse file in a tmpfs. Only the blocks that were ever written cost time."""

    def __init__(self, path: Path, size: int) -> None:
        self.path = path
        self._file = os.open(path, os.O_RDWR | os.O_CREAT | os.O_EXCL, 0o600)
        os.ftruncate(self._file, size)
        self._bytes = mmap.mmap(self._file, size)

    def _written(self) -> Iterator[int]:
        end = 0
        while True:
            try:
                start = os.lseek(self._file, end, os.SEEK_DATA)
            except OSError as error:
                if error.errno != errno.ENXIO:
                    raise
                return
            end = os.lseek(self._file, start, os.SEEK_HOLE)
            yield from range(start // BLOCK, end // BLOCK)

    def save(self) -> Image:
        blocks = ((number, self._bytes[number * BLOCK : (number + 1) * BLOCK]) for number in self._written())
        return {number: content for number, content in blocks if content != ZEROS}

    def load(self, image: Image) -> None:
        for number in image.keys() | self._written():
            self._bytes[number * BLOCK : (number + 1) * BLOCK] = image.get(number, ZEROS)

    def shrink(self) -> None:
        """Turns blocks of zeros, such as a new log, into holes."""
        image = self.save()
        self._bytes.madvise(mmap.MADV_REMOVE)
        self.load(image)

    def close(self) -> None:
        self._bytes.close()
        os.close(self._file)
        self.path.unlink()
