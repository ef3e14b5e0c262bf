"""Settings that shape one run: kept output, runtimes and devices."""

import os

import pytest


def test_a_report_keeps_the_head_and_tail_and_says_what_it_dropped(box):
    box.set_policy({"limits": {"outputBytes": 12}})
    report = box.report("seq 100000; echo short >&2", "--keep-output")
    assert report["stdout"] == {"text": "1\n2\n3\n00000\n", "cutAt": 6, "dropped": 588895 - 12}
    assert report["stderr"] == {"text": "short\n", "cutAt": None, "dropped": 0}
    assert "outputBytes" in report["isolation"]["hardLimits"]
    assert len(box.output("seq 100000", "--keep-output")) == 588895


@pytest.mark.parametrize(("runtimes", "seen"), [(None, "node\ncargo\n"), (["rust"], "cargo\n"), ([], "")])
def test_runtimes_narrow_the_toolchains(box, runtimes, seen):
    box.shell("mkdir n r; echo 'echo node' > n/node; echo 'echo cargo' > r/cargo; chmod +x */*", cwd=box.home)
    box.variables["PATH"] = f"{box.home}/n:{box.home}/r:/usr/bin:/bin"
    box.set_policy({} if runtimes is None else {"runtimes": runtimes})
    assert box.output("~/n/node || true; ~/r/cargo || true") == seen


def test_what_was_installed_into_the_home_is_noted(box):
    report = box.report("mkdir -p ~/.cargo/bin; touch ~/.cargo/bin/tool")
    assert report["notes"] == ["thrown away with the private home: ~/.cargo/bin/tool"]
    assert not (box.home / ".cargo").exists()


def test_only_named_devices_are_there(box):
    if not os.path.exists("/dev/kmsg"):
        pytest.skip("needs a device that runs do not get by default")
    box.run("test -c /dev/kmsg", code=1)
    box.set_policy({"devices": ["/dev/kmsg"]})
    box.run("test -c /dev/kmsg")


@pytest.mark.parametrize("device", ["/dev/pts", "/dev/shm", "/etc/passwd", "/dev/../etc"])
def test_what_is_no_plain_device_is_refused(box, device):
    box.set_policy({"devices": [device]})
    done = box.run("echo ran", code=125)
    assert (done.stdout, "devices" in done.stderr) == ("", True)


def test_secrets_beside_the_scripts_on_path_stay_hidden(box):
    box.shell("mkdir -p s/.ssh; echo tool > s/tool; echo secret | tee s/.env s/.ssh/key", cwd=box.home)
    box.variables["PATH"] = f"{box.home}/s:/usr/bin:/bin"
    assert box.output("cat ~/s/tool ~/s/.env ~/s/.ssh/key || true") == "tool\n"
