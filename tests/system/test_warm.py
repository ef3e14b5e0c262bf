"""The warm path: a view built ahead, and a survey kept fresh, must show the present workspace."""

import mmap
import os
import random
import signal
from pathlib import Path

import pytest
from support import processes
from support.lane import Lane, Refused, Role, frame

KEY = "-----BEGIN PRIVATE KEY-----\nabc\n-----END PRIVATE KEY-----\n"
LIST = "find . -type f | sort"


@pytest.fixture
def lane(box):
    lane = Lane(box)
    yield lane
    lane.input.close()


def prepare_fully(lane):
    """Gives the pids of the launcher's turn, its init, and the process that waits to be the command."""

    def confined():
        try:
            (turn,) = processes.children_of(lane.launcher.process.pid)
            (init,) = processes.children_of(turn)
            (command,) = processes.children_of(init)
            return processes.status_of(command)["Seccomp"] == "2" and (turn, init, command)
        except (OSError, ValueError):  # the last turn is still ending, or this one is not there yet
            return None

    lane.prepare()
    return processes.wait_until(confined)


def test_a_waiting_view_shows_later_edits_and_nothing_of_the_last_run(box, lane):
    box.write({"a": "old", "d/gone": "", "d/e/f": "old"})
    lane.output("cat a d/e/f; test ! -e new; echo x > mine; echo x > /tmp/t; echo x > ~/h")
    prepare_fully(lane)
    box.shell("echo 1 > n; mv n a; echo 2 > d/e/f; rm d/gone; echo 3 > new")
    seen = lane.output(f"cat a d/e/f new; test ! -e /tmp/t; test ! -e ~/h; {LIST}")
    assert seen == "1\n2\n3\n./a\n./d/e/f\n./new\n"
    assert lane.was_prepared


@pytest.mark.parametrize(
    "script, gone",
    [
        ("echo s > d/e/.env", "d/e/.env"),
        ("mkdir -p n/e/w; echo s > n/e/w/id_rsa", "n/e/w/id_rsa"),
        (f"printf -- '{KEY}' >> d/e/cert.pem", "d/e/cert.pem"),
        ("ln .env d/e/alias", "d/e/alias"),
        ("ln -s f d/e/.env", "d/e/f"),
        ("mv d/e x; mv other d/e", "d/e/sub/.env"),
        ("mkdir -p ../far/sub; echo s > ../far/sub/.env; rm -r d/e; mv ../far d/e", "d/e/sub/.env"),
    ],
)
def test_a_secret_that_comes_while_a_view_waits_is_hidden(box, lane, script, gone):
    box.write({".env": "s", "d/e/f": "", "d/e/sub/g": "", "d/e/cert.pem": "public\n", "other/sub/.env": "s"})
    lane.output("true")
    prepare_fully(lane)
    box.shell(script)
    assert (box / gone).exists()
    lane.output(f"test ! -e {gone}")
    assert not lane.was_prepared


def test_a_key_that_is_written_without_a_report_is_hidden(box, lane):
    box.write({"d/cert.pem": "public\n"})
    os.link(box / "d/cert.pem", box.root / "outside")
    for _ in range(3):
        lane.output("test -e d/cert.pem")
    (box.root / "outside").write_text(KEY)
    lane.output("test ! -e d/cert.pem")


def test_an_earlier_write_through_a_mapping_is_no_conflict(box, lane):
    box.write({"a": "old"})
    lane.output("true")
    lane.output("true")
    with open(box / "a", "r+b") as file, mmap.mmap(file.fileno(), 0) as mapped:
        mapped[:] = b"new"
    lane.output("echo + >> a")
    box.commit()
    assert box.read("a") == "new+\n"


def test_an_edit_during_a_warm_run_conflicts(box, lane):
    box.write({"a": "old"})
    lane.output("true")
    lane.prepare()
    lane.start("echo run >> a; echo paused; read -r line", stream_output=True, has_input=True)
    next(lane.launcher.replies())
    box.write({"a": "person"})
    lane.input.write(frame("run_input", {"data": b"\n", "last": True}))
    lane.finish()
    assert box.conflicts("commit") == ["a"]


def test_modes_of_copied_directories_are_the_present_ones(box, lane):
    box.write({"d/e/.env": "s"})
    for path in "d", ".":
        prepare_fully(lane)
        box.shell(f"chmod 751 {path}")
        assert lane.output(f"stat -c %a {path}") == "751\n"


def test_a_replaced_host_file_is_still_hidden_or_exposed(box, lane):
    sdk = box.root / "sdk"
    box.shell(f"mkdir {sdk}; echo s > {sdk}/token; echo 1 > {box.root}/shown")
    lane.policy = {"filesystem": {"allowRead": [str(sdk), f"{box.root}/shown"], "denyRead": [f"{sdk}/token"]}}
    prepare_fully(lane)
    box.shell(f"cd {box.root}; echo s > n; mv n sdk/token; echo 2 > n; mv n shown")
    assert lane.output(f"cat {sdk}/token 2>&- || :; cat {box.root}/shown") == "2\n"


def test_a_new_credential_beside_a_tool_makes_the_view_stale(box, lane):
    box.shell("mkdir ~/bin")
    box.variables["PATH"] = f"{box.home}/bin:/usr/bin:/bin"
    prepare_fully(lane)
    box.shell("touch -r ~/bin ~/then; echo s > ~/bin/.env; touch -r ~/then ~/bin")  # unseen by the drafter
    with pytest.raises(Refused) as refusal:
        lane.output("echo ran > ran")
    assert refusal.value.code == "stale-view"
    assert lane.output("cat ~/bin/.env 2>&- || :") == ""
    assert box.drafts() == []


def test_a_tool_that_is_linked_or_upgraded_while_a_view_waits_is_the_one_that_runs(box, lane):
    install = "printf '#!/bin/sh\\necho {}' > ~/new; chmod +x ~/new; mv ~/new ~/elsewhere/tool"
    box.shell("mkdir ~/bin ~/elsewhere; " + install.format("one"))
    box.variables["PATH"] = f"{box.home}/bin:/usr/bin:/bin"
    prepare_fully(lane)
    box.shell("ln -s ~/elsewhere/tool ~/bin")
    assert lane.output("tool") == "one\n"
    prepare_fully(lane)
    box.shell(install.format("two"))
    with pytest.raises(Refused) as refusal:
        lane.output("tool")
    assert refusal.value.code == "stale-view"
    assert lane.output("tool") == "two\n"


def test_a_view_whose_init_died_while_it_waited_is_stale(lane):
    _, init, _ = prepare_fully(lane)
    os.kill(init, signal.SIGKILL)
    processes.wait_until(lambda: "State:\tZ" in Path(f"/proc/{init}/status").read_text())
    with pytest.raises(Refused) as refusal:
        lane.output("true")
    assert refusal.value.code == "stale-view"
    assert lane.output("echo again") == "again\n"


def test_lost_reports_lose_no_secret(box, lane):
    box.write({"busy/a": "", "busy/b": "", "quiet/deep/f": ""})
    lane.output("true")
    lane.output("true")
    for count in range(int(Path("/proc/sys/fs/inotify/max_queued_events").read_text()) + 1):
        os.utime(box / "busy" / "ab"[count % 2])
    box.write({"quiet/deep/.env": "s"})
    lane.output("test ! -e quiet/deep/.env")


@pytest.mark.parametrize("limit", ["watches=2", "instances=0"])
def test_without_enough_watches_secrets_are_still_found(box, limit):
    box.write({f"d{number}/e/f": "" for number in range(5)})
    name, value = limit.split("=")
    script = f'echo {value} > /proc/sys/user/max_inotify_{name} && exec "$@"'
    under = ["unshare", "--map-current-user", "--keep-caps", "sh", "-c", script, "-"]
    lane = Lane(box, Role(box, "drafter", under=under))
    with lane.input:
        lane.output("true")
        lane.output("true")
        box.write({"d3/e/.env": "s"})
        lane.output("test ! -e d3/e/.env")
        lane.start("echo up; sleep 100", stream_output=True)
        next(lane.launcher.replies())
        box.write({"d4/e/.env": "s"})
        assert dict(lane.finish())["denial"]["code"] == "secret-appeared"


def test_one_secret_ends_every_run_that_could_see_it(box, lane):
    box.write({"d/f": ""})
    lanes = [lane, Lane(box, lane.drafter)]
    for each in lanes:
        each.prepare()
        each.start("echo up; sleep 100", stream_output=True)
        next(each.launcher.replies())
    box.write({"d/.env": "s"})
    lanes[1].input.close()
    for each in lanes:
        assert dict(each.finish())["denial"]["code"] == "secret-appeared"


def test_random_edits_between_runs(box, lane):
    chance = random.Random(5)
    (box / "start").mkdir()
    for number in range(60):
        lane.prepare()
        for step in range(chance.randrange(4)):
            one, other = (
                chance.choice([box.workspace, *sorted(box.workspace.rglob("*/"))]) for _ in range(2)
            )
            name = f"{number}-{step}"
            kind = chance.randrange(6)
            if kind < 2:
                (one / name).mkdir()
            elif kind < 4:
                (one / chance.choice([name, ".env", "a.key"])).write_text("x")
            elif one != box.workspace and not other.is_relative_to(one):
                box.shell(f"mv {one} {other}/{name}" if kind == 4 else f"rm -r {one}")
        assert lane.output(LIST) == box.shell("find . -type f ! -name .env ! -name a.key | sort")


def test_a_process_made_ahead_starts_like_any_other(box, lane):
    box.write({"d/old/f": ""})
    script = "pwd; umask; grep ^Sig[BI] /proc/self/status; ls /proc/self/fd"
    script += "; perl -e 'rename q(old), q(new) or die'"
    fresh = lane.output(script, directory=str(box / "d"))
    prepare_fully(lane)
    assert lane.output(script, directory=str(box / "d")) == fresh
    assert lane.was_prepared
    prepare_fully(lane)
    lane.start("", argv=["no-such-program"])
    assert "command not found" in dict(lane.finish())["run_result"]["problem"]


def test_streams_as_frames(lane):
    data = os.urandom(700_000)
    lane.start("cat > /tmp/in; cat /tmp/in; echo bad >&2", stream_output=True, has_input=True)
    lane.input.write(frame("run_input", {"data": data[:1]}))
    lane.input.write(frame("run_input", {"data": data[1:], "last": True}))
    pieces = [body for name, body in lane.finish() if name == "run_output"]
    assert b"".join(each["data"] for each in pieces if not each.get("errors")) == data
    assert b"".join(each["data"] for each in pieces if each.get("errors")) == b"bad\n"


def test_unread_input_and_a_late_cancel_do_not_reach_the_next_run(lane):
    lane.start("true", has_input=True)
    lane.input.write(frame("run_input", {"data": b"x" * 500_000}))
    list(lane.launcher.replies())
    lane.launcher.send("cancel_run", {})
    lane.launcher.send("release", {})
    lane.input.write(frame("run_input", {"data": b"late", "last": True}))
    lane.input.write(frame("run_input", {"data": b"mine", "last": True}))
    assert lane.output("cat", has_input=True) == "mine"


def test_a_terminal_and_a_timeout(lane):
    assert lane.output("test -t 0; stty size", pty=True, rows=7, columns=9).endswith("7 9\r\n")
    lane.prepare()
    lane.start("sleep 100", timeout_ms=20)
    assert dict(lane.finish())["run_result"]["timed_out"]


def test_closing_the_pipes_leaves_nothing(box, lane):
    lane.output("true")
    pids = prepare_fully(lane)
    for role in lane.launcher, lane.drafter, lane.journald:
        box.finish(role.process)
    assert all(map(processes.is_gone, pids))
    assert not list(box.state.glob("drafts/*/*"))
