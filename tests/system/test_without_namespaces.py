"""Where user namespaces are refused, a run is fenced by Landlock and seccomp. See also probing/fenced.py."""

import json
import os
import signal
import socket
import subprocess

import pytest
from support import systems, trees
from support.lane import Lane, Role

SERVERS = """
import socket, threading
def talk(family, bound, called=None, calling=None):
    server = socket.socket(family)
    server.bind(bound)
    server.listen()
    threading.Thread(target=lambda: server.accept()[0].sendall(b"+")).start()
    client = socket.socket(calling or family)
    client.connect((called, server.getsockname()[1]) if called else bound)
    print(client.recv(1).decode(), end="")
"""


@pytest.fixture
def box(box):
    box.under = systems.WITHOUT_NAMESPACES
    return box


def test_the_result_names_it(box):
    isolation = box.report("true")["isolation"]
    assert (isolation["view"], isolation["namespaces"], isolation["seccomp"]) == ("copy", [], True)
    assert "processes" in isolation["bestEffortLimits"]


def test_the_main_job(box):
    box.write({"a": "1", "d/b": "2", "gone/x": "3", "main.c": "int main(void) { return 0; }"})
    box.round_trip("echo 4 > a; mv d e; rm -r gone; chmod 600 main.c; ln -s a link; cp -a e f; ln a twin")


def test_the_main_job_as_bubblewrap_refuses_them(box):
    box.under = ["bwrap", "--unshare-user", "--disable-userns", "--dev-bind", "/", "/"]
    if subprocess.run([*box.under, "true"], capture_output=True, check=False).returncode:
        pytest.skip("needs bubblewrap 0.8")
    box.write({".env": "made-up"})
    report = box.report("test ! -e .env; git init -q; echo 1 > a; git add a", "--discard")
    assert report["isolation"]["namespaces"] == [] and "a" in [change["path"] for change in report["changes"]]


def test_a_system_that_grants_a_namespace_and_refuses_its_use(box):
    box.under = systems.prepared_by(
        "mount -t tmpfs none /proc/sys/kernel/keys; mount --rbind /proc/sys /proc/sys"
    )
    assert box.report("true")["isolation"]["namespaces"] == []


def test_the_self_test_passes(box):
    assert box.json("maintain", "self-test")["ok"]


def test_the_environment_follows_the_view(box):
    box.write({"sub/": "", "bin/tool": "#!/bin/sh\necho tool"})
    (box / "bin/tool").chmod(0o755)
    box.variables["PATH"] = f"{box / 'bin'}:/usr/bin:/bin"
    script = 'tool; test "$PWD" = "$(pwd -P)"; basename "$PWD"; basename "${PWD%/*}"'
    assert box.output(script, "--workspace", box.workspace, cwd=box / "sub").split() == [
        "tool",
        "sub",
        "project",
    ]


def test_a_link_into_the_view_is_committed_as_one_into_the_workspace(box):
    box.write({"a": "1"})
    box.transact('ln -s "$PWD/a" link; ln -s "$PWD" top')
    assert (os.readlink(box / "link"), os.readlink(box / "top")) == (str(box / "a"), str(box.workspace))
    assert not box.report('ln -sf "$PWD/a" link')["draft"]
    box.ysb("undo")
    assert os.listdir(box.workspace) == ["a"]


def test_home_and_temporary_files_are_thrown_away(box):
    script = 'find "$HOME" "$TMPDIR" -type f | wc -l; mktemp > "$HOME/name"; chmod 0 "$HOME" "$TMPDIR"'
    assert [box.output(script), box.output(script)] == ["0\n", "0\n"]
    assert not os.listdir(box.home) and not box.drafts()


def test_temporary_files_count_towards_the_limits(box):
    box.set_policy({"limits": {"draftBytes": 1000}})
    report = box.report('head -c 2000 /dev/zero > "$TMPDIR/a"; exec sleep 100', code=125)
    assert "draftBytes" in json.dumps(report["denials"])


def test_too_many_processes_end_the_run(box):
    box.set_policy({"limits": {"processes": 5}})
    report = box.report("for n in $(seq 10); do setsid sleep 100 & done; wait", code=125)
    assert "processes" in json.dumps(report["denials"])


def test_a_toolchain_in_the_home_keeps_its_place(box):
    trees.write(
        box.home, {".local/bin/tool": "#!/bin/sh\necho tool", ".local/bin/.env": "made-up", "notes": ""}
    )
    (box.home / ".local/bin/tool").chmod(0o755)
    box.variables["PATH"] = f"{box.home}/.local/bin:/usr/bin:/bin"
    assert box.output('tool; "$HOME/.local/bin/tool"') == "tool\ntool\n"
    for name in ".local/bin/.env", "notes":
        box.run(f"cat {box.home / name}", code=1)


def test_showing_a_parent_shows_neither_the_real_workspace_nor_the_state_root(box):
    box.write({".env": "made-up"})
    trees.write(box.root, {"beside/open": "open", "beside/shut": "made-up", "home/notes": "made-up"})
    box.set_policy(
        {"filesystem": {"allowRead": [str(box.root)], "denyRead": [str(box.root / "beside/shut")]}}
    )
    assert box.output(f"cat {box.root}/beside/open") == "open"
    for script in (
        "cat project/.env",
        "ls project",
        "cat beside/shut",
        "cat home/notes",
        "ls state/*/journal/",
    ):
        box.run(f"cd {box.root}; ! {script}")


def test_a_cache_is_read_only_or_starts_empty(box):
    trees.write(box.home, {".cargo/registry/crate": "old", "moved/wheel": "old"})
    box.variables["UV_CACHE_DIR"] = str(box.home / "moved")
    script = 'cat ~/.cargo/registry/crate; ! touch ~/.cargo/registry/crate; echo " ${UV_CACHE_DIR-unset}"'
    assert box.output(script) == "old unset\n"


@pytest.mark.root
def test_root_gets_no_more(box):
    """As in a container, whose /proc is partly covered."""
    box.under = ["unshare", "--mount", "sh", "-ec", 'mount --bind -o ro /proc/sys /proc/sys; exec "$@"', "sh"]
    trees.write(box.root, {"shown/file": "1"})
    attempts = ["cat /etc/shadow", f"chmod 0 {box.root}/shown/file", f"chown 1 {box.root}/shown/file"]
    script = "".join(f"if {each} > /dev/null; then echo '{each}'; fi; " for each in attempts)
    script += (
        "ls /etc | grep -x passwd; cat /etc/passwd > a; grep -E '^Cap(Prm|Eff)' /proc/self/status | cut -f2"
    )
    assert box.output(script, "--allow-read", box.root / "shown").split() == ["passwd", "0" * 16, "0" * 16]
    assert box.report("true")["isolation"]["namespaces"] == []


def test_its_own_files_can_be_changed_in_every_way(box):
    box.write({"a": "123"})
    program = """
import os
file = os.open("a", os.O_RDONLY)
os.symlink("/etc/passwd", "link")
os.utime("link", (5, 5), follow_symlinks=False)
os.lchown("link", -1, -1)
os.chmod("a", 0o600); os.fchmod(file, 0o640); os.chmod(f"/proc/self/fd/{file}", 0o660)
os.truncate("a", 1); os.utime(file, ns=(1, 2)); os.chown("a", -1, os.getgid())
print(oct(os.stat("a").st_mode), os.stat("a").st_mtime_ns, os.lstat("link").st_mtime)
"""
    assert box.python(program).split() == ["0o100660", "2", "5.0"]


def test_proc_has_its_own_processes_only(box):
    script = "sleep 100 & until grep -q sleep /proc/$!/comm; do :; done; grep -c ^Pid /proc/self/status"
    assert box.output(
        f"{script}; cat /proc/[0-9]*/comm 2>/dev/null | sort -u | grep -v -e sort -e grep -e cat"
    ) == ("1\nsh\nsleep\n")


def test_it_can_make_terminals_and_use_its_own(box):
    assert box.python("import os; a, b = os.openpty(); os.write(b, b'x'); print(os.read(a, 1))") == "b'x'\n"
    assert box.output("test -t 0; echo a > /dev/stdout; echo b > /dev/tty", "--pty").split() == ["a", "b"]


def test_its_own_servers_work(box):
    calls = """
talk(socket.AF_UNIX, "socket")
talk(socket.AF_INET, ("127.0.0.1", 0), "localhost")
talk(socket.AF_INET, ("", 0), "0.0.0.0")
with socket.socket() as finder:
    finder.bind(("127.0.0.1", 0))
    free = finder.getsockname()
talk(socket.AF_INET, free)
"""
    assert box.python(SERVERS + calls) == "++++"


def test_its_own_servers_work_over_ipv6(box):
    try:
        socket.create_server(("::1", 0), family=socket.AF_INET6).close()
    except OSError:
        pytest.skip("needs IPv6 on the loopback interface")
    calls = """
talk(socket.AF_INET6, ("::", 0), "::1")
talk(socket.AF_INET6, ("::", 0), "127.0.0.1", socket.AF_INET)
"""
    assert box.python(SERVERS + calls) == "++"


def test_closed_sockets_do_not_pile_up(box):
    program = "import socket\nfor _ in range(3000): socket.socket(socket.AF_UNIX).close()"
    box.python(program, under=["prlimit", "--nofile=512", *box.under])


def test_a_flood_of_calls_does_not_keep_the_run_alive(box):
    box.run("for n in 1 2 3 4; do (while :; do true < /etc/passwd; done) & done; sleep 0.1")


def test_the_bridge(box):
    box.write({"a": "real"})
    assert box.output("echo 1 > a; ysb-bridge read a", "--bridge", "workspace-read") == "real"


def test_roles_do_not_serve_inside(box):
    script = f'mkdir w; {box.component("fswriter")} "$TMPDIR/state" "$PWD/w" "$HOME" 3<&0 4>/dev/null'
    assert "inside a sandbox" in box.output(script, "--allow-read", box.prefix, code=1)


def test_a_lasting_host_notices_a_write_through_a_link_outside_the_view(box):
    box.write({"d/a": "1"})
    lane = Lane(box)
    for script in "true", "true", 'ln d/a "$TMPDIR/b"; echo 2 > "$TMPDIR/b"', "grep -q 1 d/a":
        lane.prepare()
        lane.output(script)
        assert lane.was_prepared
    assert box.changes() == {("d/a", "update", "file")}


def test_a_cancel_reaches_the_command(box):
    process = box.start_paused("trap 'echo told; exit 3' TERM")
    process.send_signal(signal.SIGTERM)
    assert process.stdout.readline() == b"told\n"
    box.finish(process, 3)


def test_a_lasting_host_looks_at_no_file_while_nothing_changes(box):
    box.write({f"d/file{number}": "" for number in range(20)})
    trace = box.root / "trace"
    tracer = [*box.under, "strace", "-fqqq", "-e", "trace=statx", "-o", trace]
    lane = Lane(box, Role(box, "drafter", under=tracer))
    looks = []
    for _ in range(5):
        lane.prepare()
        lane.output("true")
        looks.append(trace.read_text().count('"file7"'))
    assert 0 < looks[1] == looks[-1]
