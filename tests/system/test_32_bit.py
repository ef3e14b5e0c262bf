"""A 32-bit program runs, under the same filter as any other."""

import errno
import platform
import subprocess

import pytest

# It exits with the error number of one call, and needs no 32-bit C library.
PROGRAM = """
static long arguments[] = {2, 1, 0};
void _start(void)
{
    long result;
    __asm__ volatile("int $0x80" : "=a"(result) : "a"(%s), "b"(%s), "c"(%s), "d"(0) : "memory");
    __asm__ volatile("int $0x80" : : "a"(1), "b"(result < 0 ? -result : 0));
}
"""
CALLS = {
    "getpid": ((20, 0, 0), 0),
    "socket for IPv4": ((359, 2, 1), 0),
    "socket for packets": ((359, 17, 2), errno.EAFNOSUPPORT),
    "socketcall": ((102, 1, "arguments"), errno.EAFNOSUPPORT),
    "unshare of users": ((310, 0x10000000, 0), errno.EPERM),
    "TIOCSTI on no descriptor": ((54, -1, 0x5412), errno.EPERM),
    "keyctl": ((288, -1, 0), errno.EPERM),
    "clone3": ((435, 0, 0), errno.ENOSYS),
}


@pytest.mark.skipif(platform.machine() != "x86_64", reason="needs x86-64")
@pytest.mark.parametrize("name", CALLS)
def test_call(box, name):
    call, expected = CALLS[name]
    box.write({"a.c": PROGRAM % call})
    box.shell("gcc -m32 -nostdlib -static -fno-pic -fno-stack-protector -o a a.c")
    try:
        outside = subprocess.run([box / "a"], check=False).returncode
    except OSError:
        pytest.skip("this kernel runs no 32-bit programs")
    assert expected == 0 or outside != expected
    box.run("./a", code=expected)
