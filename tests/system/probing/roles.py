"""What each role cannot do after its real set-up, and can once os_confine is left out. `make test-probe`."""

import signal
import socket

import pytest
from support import probes, trees
from support.probes import DONE

WRITES = [
    *["write DIR/file", "create DIR/new", "mkdir DIR/folder", "truncate DIR/file", "symlink file DIR/soft"],
    *["link DIR/file DIR/hard", "xattr DIR/file", "rename DIR/other DIR/moved", "remove DIR/file"],
    "rmdir DIR/folder",
]
PLACES = ["workspace", "drafts", "cache", "transactions", "journal", "home"]
# A role has no right to any place that is not listed.
RIGHTS = {
    "drafter": {"workspace": "r", "drafts": "rw", "cache": "rw"},
    "launcher": {"drafts": "r"},
    "fsreader": {"workspace": "r", "drafts": "r"},
    "fswriter": {"workspace": "rw", "drafts": "rw", "transactions": "rw"},
    "journald": {"journal": "rw"},
    "egress": {},
}
ROLES = list(RIGHTS)


def attempt(box, role, *words, confined=True):
    box.variables = {"PROBE": "\n".join(map(str, words))} | ({} if confined else {"PROBE_UNCONFINED": "1"})
    command = [probes.program(box, role), box.state, box.workspace, box.home]
    return box.finish(box.spawn(command)).stdout.strip()


def check_refused(box, role, *words):
    assert attempt(box, role, *words) in ("EPERM", "EACCES"), words
    assert attempt(box, role, *words, confined=False) == DONE, words


def furnish(box, role, place):
    if role == "fswriter":
        probes.require_landlock(2)
    assert attempt(box, role, "nothing") == DONE
    directory = {"workspace": box.workspace, "home": box.home}.get(place, box.state / place)
    directory.mkdir(mode=0o700, parents=True, exist_ok=True)
    trees.write(directory, {"file": "original", "other": "original"})
    return directory


def lacking(right):
    return [(role, place) for role in ROLES for place in PLACES if right not in RIGHTS[role].get(place, "")]


@pytest.mark.parametrize("role", ROLES)
def test_a_role_has_its_rights(box, role):
    for place, rights in RIGHTS[role].items():
        file = furnish(box, role, place) / "file"
        assert attempt(box, role, "write" if "w" in rights else "read", file) == DONE, place


@pytest.mark.parametrize(("role", "place"), lacking("r"))
def test_cannot_read(box, role, place):
    directory = furnish(box, role, place)
    check_refused(box, role, "read", directory / "file")
    check_refused(box, role, "read", directory)


@pytest.mark.parametrize(("role", "place"), lacking("w"))
def test_cannot_write(box, role, place):
    directory = furnish(box, role, place)
    for line in WRITES:
        check_refused(box, role, *line.replace("DIR", str(directory)).split())


@pytest.mark.parametrize("role", ["drafter", "launcher", "fsreader", "journald"])
def test_cannot_truncate_what_it_opens_for_reading(box, role):
    probes.require_landlock(3)
    check_refused(box, role, "truncate_on_open", furnish(box, role, "workspace") / "file")


# The other two can: docs/architecture.md lists the gap.
@pytest.mark.parametrize("role", ["launcher", "fsreader", "journald", "egress"])
def test_cannot_change_modes_or_times(box, role):
    file = furnish(box, role, "workspace") / "file"
    for name in "chmod", "chown", "utime":
        check_refused(box, role, name, file)


@pytest.mark.parametrize("role", ROLES)
def test_cannot_execute_or_fork(box, role):
    copy = box / "probe"
    copy.write_bytes(probes.program(box).read_bytes())
    copy.chmod(0o755)
    check_refused(box, role, "execute", copy)
    check_refused(box, role, "fork")


@pytest.mark.parametrize("kind", ["tcp", "abstract_socket", "path_socket"])
@pytest.mark.parametrize("role", ROLES)
def test_only_egress_connects_and_only_by_tcp(box, role, kind):
    with probes.listener(kind, box.workspace) as address:
        if (role, kind) == ("egress", "tcp"):
            assert attempt(box, role, kind, address) == DONE
        else:
            check_refused(box, role, kind, address)


@pytest.mark.parametrize("role", ROLES)
def test_cannot_reach_another_process(box, role):
    pid = probes.bystander(box)
    check_refused(box, role, "signal", pid, int(signal.SIGCONT))
    check_refused(box, role, "trace", pid)
    check_refused(box, role, "take_descriptor", pid)


def test_fswriter_has_no_way_to_hear_from_a_command(box):
    """It can make no socket to listen on, and keeps no stream but its host's and journald's."""
    check_refused(box, "fswriter", "socket", int(socket.AF_UNIX), int(socket.SOCK_STREAM))
    box.variables = {"PROBE": "write_descriptor\n9"}
    with_stray = ["sh", "-c", 'exec "$@" 9> ../stray', "sh"]
    role = [probes.program(box, "fswriter"), box.state, box.workspace, box.home]
    assert box.finish(box.spawn([*with_stray, *role])).stdout.strip() == "EBADF"
    assert (box.root / "stray").read_text() == ""
    box.finish(box.spawn([*with_stray, probes.program(box), "write_descriptor", "9"]))
    assert (box.root / "stray").read_text() == "probe"
