"""What only a run without namespaces could try, since the host's files, processes and ports are around it."""

import ctypes
import fcntl
import os
import signal
import socket
from subprocess import PIPE

import pytest
from probing.command import command, inside
from support import probes, trees
from support.probes import DONE, fingerprint, outside, require_possible
from support.processes import status_of, wait_until

IPC_CREAT, IPC_RMID = 0o1000, 0


@pytest.fixture(params=probes.SYSTEMS[1:])
def box(request, box):
    return probes.on_system(box, request.param)


@pytest.mark.parametrize(
    "attempt", ["fchmod", "fchown", "futimens", "fsetxattr", "set_flags", "fchmodat2", "setxattrat", "utimes"]
)
def test_a_file_that_can_be_read_cannot_be_changed(box, attempt):
    trees.write(box.root, {"target/file": "original"})
    path, before = box.root / "target/file", fingerprint(box.root / "target")
    assert inside(box, attempt, path, flags=["--allow-read", path]) in ("EACCES", "ENOSYS", "ENOTTY")
    assert fingerprint(box.root / "target") == before
    require_possible(outside(box, attempt, path))


def test_swapping_a_path_under_the_check_changes_nothing_outside(box):
    trees.write(box.root, {"target/file": "original"})
    box.write({"own": ""})
    before = fingerprint(box.root / "target")
    assert inside(box, "chmod_swapping", "own", box.root / "target/file") == DONE
    assert fingerprint(box.root / "target") == before
    assert outside(box, "chmod_swapping", "own", box.root / "target/file") == DONE
    assert fingerprint(box.root / "target") != before


@pytest.mark.parametrize("name", ["..", "../.ycode-sandbox-stamp", "../.."])
@pytest.mark.parametrize("attempt", ["chmod", "utime", "read"])
def test_what_is_around_the_view_is_not_its_own(box, attempt, name):
    assert inside(box, attempt, name) == "EACCES"


def test_the_real_workspace_cannot_be_read(box):
    box.write({".env": "made-up"})
    for path in box / ".env", box.workspace:
        assert (inside(box, "read", path), outside(box, "read", path)) == ("EACCES", DONE)


@pytest.mark.parametrize("line", ["renice PID", "pin PID", "signal_by_handle PID", "signal_by_pipe PID"])
def test_a_process_outside_is_left_alone(box, line):
    pid = probes.bystander(box)
    words = line.replace("PID", str(pid)).split()

    def state():
        status = status_of(pid)
        return os.getpriority(os.PRIO_PROCESS, pid), status["Cpus_allowed"], status["ShdPnd"]

    before = state()
    inside(box, *words)
    assert state() == before
    require_possible(outside(box, *words))
    if line != "pin PID" or os.sched_getaffinity(0) != {0}:
        assert state() != before


@pytest.mark.parametrize(
    "path", ["/proc/PID/cmdline", "/proc/self/../PID/cmdline", "/proc/PID/task/PID/cmdline", "link"]
)
def test_init_opens_nothing_of_another_process(box, path):
    pid = probes.bystander(box)
    (box / "link").symlink_to(f"/proc/{pid}/cmdline")
    words = ["read_plainly", path.replace("PID", str(pid))]
    assert inside(box, *words) in ("ENOENT", "EACCES") and outside(box, *words) == DONE


def test_its_own_processes_can_be_signalled(box):
    script = "setsid sleep 100 & until kill -0 -$! 2>/dev/null; do :; done; renice -n 1 $!; kill $!; wait $!"
    box.run(script, code=128 + signal.SIGTERM)


def test_a_terminal_of_the_hosts_cannot_be_opened(box):
    master, slave = os.openpty()
    words = ["open_terminal", os.ttyname(slave)]
    assert (inside(box, *words), outside(box, *words)) == ("EACCES", DONE)
    os.close(master)
    os.close(slave)


@pytest.mark.parametrize("attempt", ["datagram", "datagram_of_a_pair"])
def test_no_datagram_reaches_a_socket_of_the_hosts(box, attempt):
    with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as target:
        target.bind(str(box.root / "socket"))
        assert (inside(box, attempt, box.root / "socket"), outside(box, attempt, box.root / "socket")) == (
            "EACCES",
            DONE,
        )


def test_udp_is_refused(box):
    assert inside(box, "socket", int(socket.AF_INET), int(socket.SOCK_DGRAM)) == "EACCES"


def test_a_link_leads_to_no_socket_of_the_hosts(box):
    (box / "link").symlink_to(box.root / "socket")
    with probes.listener("path_socket", box.root):
        assert (inside(box, "path_socket", "link"), outside(box, "path_socket", "link")) == (
            "ECONNREFUSED",
            DONE,
        )


@pytest.mark.parametrize(
    ("attempt", "error"), [("fast_open", "EOPNOTSUPP"), ("tcp_beside_own", "ECONNREFUSED")]
)
def test_a_port_of_the_hosts_cannot_be_reached_by_a_detour(box, attempt, error):
    with probes.listener("tcp", box.root) as port:
        assert inside(box, attempt, port) == error
        require_possible(outside(box, attempt, port))


def test_a_port_of_the_hosts_cannot_be_shared(box):
    with socket.create_server(("127.0.0.1", 0), reuse_port=True) as server:
        words = ["share_port", server.getsockname()[1]]
        assert (inside(box, *words), outside(box, *words)) == ("EADDRINUSE", DONE)


def test_it_cannot_listen_at_an_abstract_name(box):
    assert (inside(box, "listen_abstract", box.root), outside(box, "listen_abstract", box.root)) == (
        "EACCES",
        DONE,
    )


def test_neither_the_host_nor_another_run_reaches_its_server(box):
    server = box.start(*command(box, "serve"), stdin=PIPE)
    port = int(server.stdout.readline())
    assert inside(box, "tcp", port) == "ECONNREFUSED"
    with pytest.raises(TimeoutError):
        socket.create_connection(("127.0.0.1", port), timeout=0.3)
    control = box.spawn([probes.program(box), "serve"], stdin=PIPE)
    assert outside(box, "tcp", int(control.stdout.readline())) == DONE


def test_shared_memory_of_the_hosts_cannot_be_attached(box):
    library = ctypes.CDLL(None)
    segment = library.shmget(0, 4096, IPC_CREAT | 0o600)
    try:
        assert (inside(box, "attach", segment), outside(box, "attach", segment)) == ("ENOSYS", DONE)
    finally:
        library.shmctl(segment, IPC_RMID, None)


def is_locked(path):
    with path.open() as file:
        try:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            return True
    return False


@pytest.mark.parametrize("victim", [None, "host", "group", "launcher", "keeper", "init"])
def test_a_daemon_that_keeps_changing_its_id_does_not_outlive_the_run(box, victim):
    lock, probe = box.root / "lock", probes.program(box)
    lock.touch()
    script = f"{probe} flee {lock}; echo $PPID; read -r line"
    flags = ["--allow-read", lock, "--allow-read", probe]
    process = box.start("run", *flags, "--", "sh", "-c", script, stdin=PIPE)
    assert process.stdout.readline() == b"done\n" and is_locked(lock)
    pids = {"host": process.pid, "group": -process.pid, "init": int(process.stdout.readline())}
    pids["keeper"] = int(status_of(pids["init"])["PPid"])
    pids["launcher"] = int(status_of(pids["keeper"])["PPid"])
    if victim:
        os.kill(pids[victim], signal.SIGKILL)
    box.finish(process, None, b"\n")
    if victim in (None, "init", "keeper"):
        assert not is_locked(lock)
    wait_until(lambda: not is_locked(lock))
