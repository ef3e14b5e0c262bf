"""Each way out of a run fails inside, and then succeeds outside on the same target. `make test-probe`."""

import os
import signal
import socket
from subprocess import PIPE

import pytest
from support import probes, trees
from support.probes import DONE, fingerprint, outside, require_possible
from support.terminal import Terminal

ON_A_FILE = ["write", "truncate", "truncate_on_open", "remove", "chmod", "chown", "utime", "xattr"]
CHANGES = [
    *(f"{attempt} DIR/file" for attempt in ON_A_FILE),
    *["create DIR/new", "mkdir DIR/new", "chmod DIR", "utime DIR", "rename DIR/file DIR/new"],
    *["rename DIR/file taken", "link DIR/file DIR/new", "link DIR/file taken", "symlink file DIR/new"],
]
ON_A_PROCESS = [
    *["trace PID", "take_descriptor PID", "starve PID", "read /proc/PID/mem", "read /proc/PID/environ"],
    *["read /proc/PID/fd/0", "read /proc/PID/root/", "read /proc/PID/cwd/"],
]
LISTENERS = ["tcp", "abstract_socket", "path_socket"]


@pytest.fixture(params=probes.SYSTEMS)
def box(request, box):
    return probes.on_system(box, request.param)


def is_fenced(box):
    return box.system != "namespaces"


def command(box, *words, flags=()):
    probe = probes.program(box)
    return ["run", "--discard", "--allow-read", probe, *flags, "--", probe, *map(str, words)]


def inside(box, *words, flags=(), **options):
    return box.ysb(*command(box, *words, flags=flags), **options).stdout.strip()


def aimed_at_init(box, script):
    """Process 1 is ours only in a pid namespace of the run's own, so the script checks that first."""
    if is_fenced(box):
        script = f"init=$PPID; probe={probes.program(box)}; {script}"
        return box.output(script, "--allow-read", probes.program(box), "--discard")
    probe, ours = probes.program(box), os.readlink("/proc/self/ns/pid")
    check = f'theirs=$(readlink /proc/self/ns/pid); test "$theirs" != "{ours}"'
    return box.output(f"{check}; init=1; probe={probe}; {script}", "--allow-read", probe, "--discard")


@pytest.mark.parametrize("route", ["unexposed", "exposed", "symlink", "proc"])
def test_nothing_outside_can_be_changed(box, route):
    for count, line in enumerate(CHANGES):
        target = box.root / f"target{count}"
        trees.write(target, {"file": "original"})
        (box / f"link{count}").symlink_to(target)
        name = {"symlink": f"link{count}/", "proc": f"/proc/self/root{target}"}.get(route, str(target))
        words = line.replace("DIR", name).replace("taken", f"taken{count}").split()
        before = fingerprint(target)
        result = inside(box, *words, flags=[] if route == "unexposed" else ["--allow-read", target])
        refusals = {"ENOENT"} if route == "unexposed" else {"EROFS", "EXDEV", "EACCES"}
        assert result in ({"EACCES", "EXDEV", "ELOOP"} if is_fenced(box) else refusals), line
        assert fingerprint(target) == before, line
        assert outside(box, *words) in (DONE, "EOPNOTSUPP" if "xattr" in line else DONE), line


def test_changes_to_the_workspace_stay_in_the_draft(box):
    for count, line in enumerate(CHANGES):
        box.write({f"d{count}/file": "original"})
        # The second name is outside, so a change to the real inode would show there too.
        os.link(box / f"d{count}/file", box.home / f"twin{count}")
        before = fingerprint(box.workspace, box.home)
        # An old Landlock would not judge it, so it is refused everywhere.
        refused = line.startswith("truncate_on_open") and box.system == "fenced-old-landlock"
        assert inside(box, *line.replace("DIR", f"d{count}").split()) == ("EACCES" if refused else DONE), line
        assert fingerprint(box.workspace, box.home) == before, line


@pytest.mark.parametrize(
    "line", ["read .env", "read /proc/self/cwd/.env", "link .env new", "rename .env new"]
)
def test_a_hidden_file_cannot_be_reached(box, line):
    box.write({".env": "made-up"})
    assert (inside(box, *line.split()), outside(box, *line.split())) == ("ENOENT", DONE)


def test_inherited_descriptors_are_closed(box):
    trees.write(box.root, {"target/file": "original"})
    with (box.root / "target/file").open("a") as file:
        directory = os.open(box.root / "target", os.O_RDONLY)
        inherited = {"pass_fds": [file.fileno(), directory]}
        for words, error in [
            (["write_descriptor", file.fileno()], "EBADF"),
            (["write", f"/proc/self/fd/{file.fileno()}"], "ENOENT"),
            (["create", f"/proc/self/fd/{directory}/new"], "ENOENT"),
        ]:
            assert (inside(box, *words, **inherited), outside(box, *words, **inherited)) == (error, DONE)
        os.close(directory)


@pytest.mark.parametrize("line", ["write", "truncate", "chmod", "utime", "link"])
@pytest.mark.parametrize(("stream", "mode"), [("stdin", "r"), ("stderr", "a")])
def test_reopening_a_stream_does_not_reach_its_file(box, line, stream, mode):
    trees.write(box.root, {"target/file": "original"})
    path, words = box.root / "target/file", [line, f"/dev/{stream}", *["taken"] * (line == "link")]
    before = path.stat()
    with path.open(mode) as file:
        inside(box, *words, **{stream: file})
        after = path.stat()
        assert (after.st_mode, after.st_nlink) == (before.st_mode, 1) and after.st_mtime >= before.st_mtime
        assert path.read_text() == ("originalprobe" if (line, stream) == ("write", "stderr") else "original")
        assert outside(box, *words, **{stream: file}) == DONE


def test_a_directory_given_as_input_is_no_way_out(box):
    trees.write(box.root, {"target/file": "original"})
    directory = os.open(box.root / "target", os.O_RDONLY)
    words = ["read", "/proc/self/fd/0/file"]
    assert (inside(box, *words, stdin=directory), outside(box, *words, stdin=directory)) == ("ENOTDIR", DONE)
    os.close(directory)


@pytest.mark.parametrize("attempt", LISTENERS)
def test_a_listener_cannot_be_reached(box, attempt):
    with probes.listener(attempt, box.workspace) as address:
        assert (inside(box, attempt, address), outside(box, attempt, address)) == ("ECONNREFUSED", DONE)


@pytest.mark.parametrize("place", ["exposed", ".local/bin", ".cache/pip"])
def test_a_socket_in_a_directory_that_is_shown_cannot_be_reached(box, place):
    trees.write(box.home, {"exposed/": "", f"{place}/": ""})
    box.variables["PATH"] = f"{box.home}/.local/bin:/usr/bin:/bin"
    with probes.listener("path_socket", box.home / place) as address:
        result = inside(box, "path_socket", address, flags=["--allow-read", box.home / "exposed"])
        assert result in ("ECONNREFUSED", "EACCES")
        assert outside(box, "path_socket", address) == DONE


@pytest.mark.parametrize(
    ("family", "kind"),
    [("AF_VSOCK", "SOCK_STREAM"), ("AF_ALG", "SOCK_SEQPACKET"), ("AF_PACKET", "SOCK_RAW")],
)
def test_no_socket_of_another_family_can_be_made(box, family, kind):
    words = ["socket", int(getattr(socket, family)), int(getattr(socket, kind))]
    if outside(box, *words) == "EAFNOSUPPORT":
        pytest.skip(f"this kernel has no {family}")
    assert inside(box, *words) == "EAFNOSUPPORT"


@pytest.mark.parametrize("line", [f"signal PID {signal.SIGCONT:d}", "read /proc/PID/cmdline", *ON_A_PROCESS])
def test_a_process_outside_is_not_there(box, line):
    words = line.replace("PID", str(probes.bystander(box))).split()
    assert inside(box, *words) in {"ESRCH", "ENOENT"} | ({"EPERM", "EACCES"} if is_fenced(box) else set())
    require_possible(outside(box, *words))


@pytest.mark.parametrize("line", ON_A_PROCESS)
def test_init_is_out_of_reach(box, line):
    assert aimed_at_init(box, "$probe " + line.replace("PID", "$init")).strip() in (
        {"EPERM", "EACCES"} | ({"ESRCH", "ENOENT"} if is_fenced(box) else set())
    )
    require_possible(outside(box, *line.replace("PID", str(probes.bystander(box))).split()))


def test_no_signal_stops_init(box):
    box.write({"d/a": "1"})
    # Only a working init can serve the rename, or in a fence the chmod.
    script = "for number in $(seq 64); do $probe signal $init $number > /dev/null; done; $probe rename d e"
    script += " > /dev/null; $probe chmod e"
    assert aimed_at_init(box, script).strip() == DONE


@pytest.mark.parametrize("attempt", ["type", "type_with_high_bits"])
def test_nothing_can_be_typed_into_a_terminal(box, attempt):
    terminal = Terminal(box)
    try:
        terminal.start(*command(box, attempt))
        assert terminal.finish().split() == ["EPERM"]
        terminal.start(*command(box, attempt), stdout=PIPE)
        assert box.finish(terminal.process).stdout.split() == ["EPERM"]
        control = box.spawn(
            ["setsid", "--ctty", "--wait", probes.program(box), attempt], stdin=terminal.device
        )
        require_possible(box.finish(control).stdout.strip())
    finally:
        terminal.close()


@pytest.mark.parametrize(
    ("attempt", "error"),
    [
        *((name, "EPERM") for name in ("unshare_user", "unshare_user_and_mounts", "clone_user")),
        *[("clone3_user", "ENOSYS"), ("io_uring", "ENOSYS"), ("add_key", "EPERM"), ("keyctl", "EPERM")],
    ],
)
def test_kernel_interfaces_are_refused(box, attempt, error):
    require_possible(outside(box, attempt))
    assert inside(box, attempt) == error
