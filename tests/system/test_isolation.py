"""What a run can see and reach. Everything that it must not reach is made by the test."""

import os
import secrets
import socket

import pytest
from support import trees

CONNECT = """
import socket
try:
    socket.socket(socket.{}).connect({!r})
    print("connected")
except OSError:
    print("refused")
"""


def variables(box, *flags):
    return dict(
        line.split("=", 1) for line in box.ysb("run", *flags, "--", "env", "-0").stdout.split("\0")[:-1]
    )


def test_environment_is_an_allowlist(box):
    box.variables = {
        "TZ": "UTC",
        "LC_TIME": "C",
        "USER": "someone",
        "API_TOKEN": "1",
        "SSH_AUTH_SOCK": "/absent",
    }
    inside = variables(box)
    for name in "PATH", "HOME", "LANG", "TERM", "TZ", "LC_TIME", "USER":
        assert inside[name] == box.environment[name]
    assert not inside.keys() & {"API_TOKEN", "SSH_AUTH_SOCK", "XDG_STATE_HOME"}


def test_flags_and_policy_add_variables(box):
    box.variables = {"A": "1", "B": "2"}
    box.set_policy({"env": {"pass": ["A", "UNSET"], "set": {"C": "3", "D": "policy"}}})
    inside = variables(box, "--env", "B", "--env", "D=x=y", "--env", "E=")
    assert [inside.get(name) for name in [*"ABCDE", "UNSET"]] == ["1", "2", "3", "x=y", "", None]


def test_proc_shows_no_other_variable_and_no_host_process(box):
    box.variables["API_TOKEN"] = "made-up-secret"
    assert "made-up-secret" not in box.output("cat /proc/[0-9]*/environ /proc/[0-9]*/cmdline || :")
    assert len(box.output("echo /proc/[0-9]*").split()) == 2


def test_no_descriptor_is_inherited(box):
    with (box.root / "open").open("w") as file:
        assert box.output("ls /proc/$$/fd; :", pass_fds=[file.fileno()]).split() == ["0", "1", "2"]


def test_the_command_has_no_privileges(box):
    shown = box.output("grep -E '^(NoNewPrivs|Seccomp|CapEff|CapPrm):' /proc/self/status").split()
    assert dict(zip(shown[::2], map(int, shown[1::2]), strict=True)) == {
        "CapPrm:": 0,
        "CapEff:": 0,
        "NoNewPrivs:": 1,
        "Seccomp:": 2,
    }


def test_namespaces_are_its_own(box):
    links = [f"/proc/self/ns/{name}" for name in ("user", "mnt", "pid", "net", "ipc", "uts")]
    inside = box.ysb("run", "--", "readlink", *links).stdout.split()
    assert len(inside) == len(links) and not set(inside) & set(map(os.readlink, links))


def test_neighbours_and_the_state_root_are_not_there(box):
    trees.write(box.root, {"neighbour/a": "1", "home/.ssh/id_rsa": "1", "home/notes": "1"})
    box.draft("echo 1 > a")
    paths = f"../neighbour ~/.ssh ~/notes {box.state}"
    assert box.output(f"for path in {paths}; do test -e $path || echo absent; done").split() == ["absent"] * 4


def test_scratch_places_are_private_and_thrown_away(box):
    name = f"ysb-{secrets.token_hex(8)}"
    paths = [f"{place}/{name}" for place in ("/tmp", "/var/tmp", "/dev/shm", box.home)]
    for _ in range(2):
        assert (
            box.report(f"for path in {' '.join(paths)}; do test ! -e $path; echo 1 > $path; done")["draft"]
            is None
        )
    assert [path for path in paths if os.path.exists(path)] == []


def test_a_symlink_does_not_lead_out(box):
    trees.write(box.root, {"outside/a": "original"})
    (box / "out").symlink_to(box.root / "outside")
    assert box.output("cat out/a || :; echo changed > out/a || :; echo changed > ../outside/a || :") == ""
    assert (box.root / "outside/a").read_text() == "original"


def test_system_directories_are_read_only(box):
    assert (
        box.python("import os; print(*(os.statvfs(p).f_flag & os.ST_RDONLY for p in ('/usr', '/etc')))")
        == "1 1\n"
    )


def test_only_harmless_devices(box):
    devices = set(box.output("find /dev -maxdepth 1 '(' -type b -o -type c ')' -printf '%f\\n'").split())
    assert devices <= {"null", "zero", "full", "random", "urandom", "tty", "ptmx"}
    assert box.output("echo 1 > /dev/null; head -qc 2 /dev/zero /dev/urandom | wc -c") == "4\n"


def test_allow_read_exposes_a_host_path_read_only(box):
    trees.write(box.home, {"sdk/tool": "tool", "single": "single", "other": "other"})
    before = trees.snapshot(box.home)
    script = "cat ~/sdk/tool ~/single ~/other || :; echo x > ~/sdk/tool || :; chmod 0 ~/single || :"
    assert (
        box.output(script, "--allow-read", box.home / "sdk", "--allow-read", box.home / "single")
        == "toolsingle"
    )
    assert trees.snapshot(box.home) == before


def test_the_policy_hides_part_of_an_exposed_path(box):
    trees.write(box.home, {"sdk/tool": "tool", "sdk/private/a": "private"})
    box.set_policy({"filesystem": {"allowRead": ["~/sdk"], "denyRead": ["~/sdk/private"]}})
    assert box.output("cat ~/sdk/tool ~/sdk/private/a || :") == "tool"


def test_exposing_its_parent_does_not_expose_the_state_root(box):
    box.draft("echo 1 > a")
    assert box.output(f"find {box.state} -type f || :", "--allow-read", box.state_home, code=None) == ""


@pytest.mark.parametrize("place", ["loopback", "abstract", "workspace", "exposed"])
def test_a_listener_on_the_host_cannot_be_reached(box, place):
    (box.home / "sdk").mkdir()
    family, address = {
        "loopback": (socket.AF_INET, ("127.0.0.1", 0)),
        "abstract": (socket.AF_UNIX, f"\0{box.root}"),
        "workspace": (socket.AF_UNIX, str(box / "socket")),
        "exposed": (socket.AF_UNIX, str(box.home / "sdk/socket")),
    }[place]
    with socket.create_server(address, family=family) as listener:
        program = CONNECT.format(family.name, listener.getsockname())
        assert box.python(program, "--allow-read", box.home / "sdk") == "refused\n"
        with socket.socket(family) as control:
            control.connect(listener.getsockname())


def test_loopback_is_the_only_interface(box):
    """Some kernels also put unconfigured tunnel devices in every new namespace."""
    names = "tail -n +3 /proc/net/dev | cut -d: -f1 | sort"
    assert box.output(names) == box.shell(f"unshare --map-root-user --net {names}")
    assert box.output("ip -brief address show up | cut -d' ' -f1") == "lo\n"


def test_its_own_sockets_terminals_and_locks_work(box):
    program = """
import multiprocessing, os, socket
for family, address in (socket.AF_INET, ("127.0.0.1", 0)), (socket.AF_UNIX, "/tmp/s"), (socket.AF_UNIX, "s"):
    server, client = socket.create_server(address, family=family), socket.socket(family)
    client.connect(server.getsockname())
    client.send(b"x")
    print(server.accept()[0].recv(1).decode())
print(os.isatty(os.openpty()[1]), multiprocessing.Lock().acquire())
"""
    assert box.python(program).split() == ["x", "x", "x", "True", "True"]
