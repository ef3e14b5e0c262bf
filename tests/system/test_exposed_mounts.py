"""A directory that a run may read can have mounts in it."""

import json
import socket

import pytest
from support import systems, trees

CONNECT = "python3 -c 'import socket, sys; socket.socket(socket.AF_UNIX).connect(sys.argv[1])'"


@pytest.fixture
def sdk(box):
    sdk = box.root / "sdk"
    trees.write(sdk, {"top": "1", "private": "2", "beside/f": "3", "way/file": "4", "way/mnt/covered": "5"})
    trees.write(box.root / "volume", {"f": "6"})
    (sdk / "link").symlink_to("way/mnt/f")
    box.under = systems.with_submount(box.root / "volume", sdk / "way/mnt")
    return sdk


def test_all_of_it_is_readable_and_none_writable(box, sdk):
    box.set_policy({"filesystem": {"denyRead": [str(sdk / "private")]}})
    seen = box.output(
        f"""cd {sdk}; cat top beside/f way/file way/mnt/f link; cat private || true; ls way/mnt
        for name in top new beside/new way/new way/mnt/new; do if touch $name; then echo $name; fi; done""",
        f"--allow-read={sdk}",
    )
    assert seen == "13466f\n"


def test_no_socket_in_it_answers(box, sdk):
    names = [sdk / "s", sdk / "beside/s", box.root / "volume/s"]
    listeners = [socket.create_server(str(name), family=socket.AF_UNIX) for name in names]
    script = f"cd {sdk}; for s in s beside/s way/mnt/s; do if {CONNECT} $s; then echo $s; fi; done"
    assert box.finish(box.spawn([*box.under, "sh", "-c", script])).stdout.split() == [
        "s",
        "beside/s",
        "way/mnt/s",
    ]
    assert box.output(script, f"--allow-read={sdk}") == ""
    for listener in listeners:
        listener.close()


def test_the_workspace_and_the_state_root_in_it_keep_their_rules(box, sdk):
    box.write({".env": "made-up", "../home/private": "made-up"})
    report = box.report(f"cat {sdk}/link > got; ! grep -r made-up {box.root}", f"--allow-read={box.root}")
    assert report["exitCode"] == 0 and [change["path"] for change in report["changes"]] == ["got"]


def test_too_many_entries_beside_a_mount_are_refused_with_a_remedy(box, sdk):
    for number in range(2100):
        (sdk / "way" / str(number)).touch()
    process = box.start("run", f"--allow-read={sdk}", "--report", report := box.root / "report", "--", "true")
    process.communicate()
    if process.returncode == 0:
        pytest.skip("this kernel's Landlock guards sockets, so the directory is mounted whole")
    error = json.loads(report.read_text())["error"]
    assert f"{sdk} has mounts in it" in error["message"] and "findmnt" in error["remedy"]
