"""A caller who is root gets no more inside than anyone else."""

import os

import pytest

pytestmark = pytest.mark.root


def test_main_job(box):
    box.write({"a": "1", "d/b": "2"})
    box.round_trip("echo 3 > a; rm -r d; mkdir e; echo 4 > e/c")


def test_host_credentials_are_hidden(box):
    if not os.path.exists("/etc/shadow"):
        pytest.skip("this system has no /etc/shadow")
    script = (
        "for path in /etc/shadow /etc/shadow- /etc/gshadow /etc/ssh/ssh_host_*_key /etc/ssl/private/*; do"
    )
    assert box.output(script + " if test -s $path && test -r $path; then echo $path; fi; done") == ""


def test_kernel_settings_and_the_system_are_not_writable(box):
    paths = (
        "/proc/sys/kernel/core_pattern /proc/sys/vm/swappiness /proc/sysrq-trigger /sys/kernel /etc /usr/bin"
    )
    assert box.output(f"for path in {paths}; do if test -w $path; then echo $path; fi; done") == ""


def test_no_capabilities(box):
    masks = box.output("grep -E '^Cap(Prm|Eff|Amb)' /proc/self/status").split()[1::2]
    assert [int(mask, 16) for mask in masks] == [0, 0, 0]


def test_secrets_stay_hidden(box):
    box.write({".env": "1", "a": "2"})
    assert box.output("ls -A") == "a\n"


def test_someone_elses_state_root_is_refused(box):
    box.state.mkdir(parents=True)
    os.chown(box.state, 12345, 12345)
    assert box.report("true", code=125)["error"]["code"] == "state-root"
