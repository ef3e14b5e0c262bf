"""A machine whose disks can be recorded, and set to any state before it starts."""

import os
import subprocess
import time
import uuid
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass
from pathlib import Path

from tests.crash import namespace
from tests.power import log
from tests.power.disk import Disk, Loop

_MIB = 1 << 20
_BOOT_ID = Path("/proc/sys/kernel/random/boot_id")


@dataclass(frozen=True)
class FileSystem:
    size: int
    make: str
    options: str


# Each is about the smallest that its mkfs accepts. Work in the background would only add noise.
FILE_SYSTEMS = {
    "ext4": FileSystem(32 * _MIB, "-q -b 4096 -I 256 -N 1024 -O has_journal -E lazy_itable_init=0", ""),
    "xfs": FileSystem(320 * _MIB, "-q -s size=4096", ""),
    "btrfs": FileSystem(128 * _MIB, "-q -m single -d single", "nodiscard"),
}


class Machine:
    def __init__(self, scratch: Path, kind: str, disks: int, logdisk: Path) -> None:
        self._scratch, self._kind, self._logdisk = scratch, kind, logdisk
        self._system = FILE_SYSTEMS[kind]
        self._log = scratch / "log"
        self._held = ExitStack()
        self.roots = [scratch / f"disk{number}" for number in range(disks)]
        self._disks = [self._new_disk(root) for root in self.roots]
        self._loops = [self._held.enter_context(closing(Loop(disk.path))) for disk in self._disks]

    def _new_disk(self, root: Path) -> Disk:
        root.mkdir()
        disk = self._held.enter_context(closing(Disk(root.with_suffix(".image"), self._system.size)))
        command = [f"mkfs.{self._kind}", *self._system.make.split(), str(disk.path)]
        subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
        disk.shrink()
        return disk

    def save(self) -> list[log.Image]:
        return [disk.save() for disk in self._disks]

    def load(self, images: list[log.Image]) -> None:
        for disk, image in zip(self._disks, images, strict=True):
            disk.load(image)

    @contextmanager
    def _mounted(self, loops: list[Loop]) -> Iterator[None]:
        with ExitStack() as mounts:
            for loop, root in zip(loops, self.roots, strict=True):
                mounts.callback(loop.forget)
                namespace.mount(loop.path, root, self._kind, self._system.options)
                mounts.callback(namespace.unmount, root)
            yield

    @contextmanager
    def running(self) -> Iterator[None]:
        with self._mounted(self._loops):
            yield

    @contextmanager
    def recording(self) -> Iterator[None]:
        """Runs with every write and flush logged, those of mounting included."""
        files = self._scratch / "logged"
        files.mkdir(exist_ok=True)
        self._log.write_bytes(b"")
        with ExitStack() as held:
            server = subprocess.Popen([self._logdisk, files, self._log, *(disk.path for disk in self._disks)])
            held.callback(server.wait)
            held.callback(server.kill)
            while not os.path.ismount(files):
                if server.poll() is not None:
                    raise OSError("logdisk could not mount its FUSE file system")
                time.sleep(0.002)
            held.callback(namespace.unmount, files, lazily=True)
            loops = [held.enter_context(closing(Loop(files / str(n)))) for n in range(len(self._disks))]
            with self._mounted(loops):
                yield

    def log_position(self) -> int:
        return self._log.stat().st_size

    def events(self, end: int) -> list[log.Event]:
        return [event for event in log.parse(self._log.read_bytes()) if event.end <= end]

    @contextmanager
    def restarted(self) -> Iterator[None]:
        """Gives this mount namespace another boot id, by which the product knows of a restart."""
        other = self._scratch / "boot_id"
        other.write_text(f"{uuid.uuid4()}\n")
        namespace.bind(other, _BOOT_ID)
        try:
            yield
        finally:
            namespace.unmount(_BOOT_ID)

    @contextmanager
    def with_own_boot_id(self) -> Iterator[None]:
        """Within `restarted`. No sandbox can mount a /proc while part of ours is covered."""
        namespace.unmount(_BOOT_ID)
        try:
            yield
        finally:
            namespace.bind(self._scratch / "boot_id", _BOOT_ID)

    def close(self) -> None:
        self._held.close()
