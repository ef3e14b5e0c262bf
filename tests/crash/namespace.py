"""A mount namespace of this process's own, so that nothing it mounts outlives it."""

import ctypes
import os
from pathlib import Path

NOBODY = 65534

_CLONE_NEWNS, _CLONE_NEWUSER = 0x20000, 0x10000000
_MS_BIND, _MS_REC, _MS_PRIVATE = 0x1000, 0x4000, 0x40000
_MNT_DETACH = 2
_PR_SET_CHILD_SUBREAPER = 36

_libc = ctypes.CDLL(None, use_errno=True)


def _check(result: int, what: object) -> None:
    if result < 0:
        number = ctypes.get_errno()
        raise OSError(number, os.strerror(number), str(what))


def enter() -> None:
    """Afterwards this process may mount, and the product runs as an ordinary user.

    Root would not notice a read-only directory. So root keeps only its effective ids, which
    `product.spawn` resets to the real ones.
    """
    uid, gid = os.geteuid(), os.getegid()
    _check(_libc.unshare(_CLONE_NEWNS | (_CLONE_NEWUSER if uid else 0)), "unshare")
    if uid:
        Path("/proc/self/setgroups").write_text("deny")
        Path("/proc/self/uid_map").write_text(f"{uid} {uid} 1")
        Path("/proc/self/gid_map").write_text(f"{gid} {gid} 1")
    else:
        os.setgroups([])
        os.setresgid(NOBODY, 0, 0)
        os.setresuid(NOBODY, 0, 0)
    mount("none", Path("/"), flags=_MS_REC | _MS_PRIVATE)
    _check(_libc.prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0), "prctl")
    os.umask(0o022)


def give_to_user(path: Path) -> Path:
    os.chown(path, os.getuid(), os.getgid())
    return path


def user_directory(path: Path) -> Path:
    path.mkdir()
    return give_to_user(path)


def mount(source: object, target: Path, kind: str = "", options: str = "", flags: int = 0) -> None:
    names = str(source).encode(), bytes(target), kind.encode()
    _check(_libc.mount(*names, ctypes.c_ulong(flags), options.encode()), f"mount {target}")


def bind(source: Path, target: Path) -> None:
    mount(source, target, flags=_MS_BIND)


def unmount(target: Path, *, lazily: bool = False) -> None:
    _check(_libc.umount2(bytes(target), _MNT_DETACH if lazily else 0), f"unmount {target}")


def flush_file_system(path: Path) -> None:
    handle = os.open(path, os.O_RDONLY)
    try:
        _check(_libc.syncfs(handle), f"syncfs {path}")
    finally:
        os.close(handle)
