"""When the sandbox cannot be set up, the cause and a remedy are named and the command does not run."""

import hashlib
import json
import os

import pytest
from support import systems
from support.box import ROLES


def assert_does_not_run(box, code, cause, *flags, **options):
    report = box.root / "failure.json"
    result = box.run("echo ran; touch ran", "--commit", "--report", report, *flags, code=125, **options)
    error = json.loads(report.read_text())["error"]
    assert error["code"] == code and cause in error["message"], error
    assert error["message"] in result.stderr and error["remedy"] and error["remedy"] in result.stderr
    assert not result.stdout and not (box / "ran").exists()


def alter(path):
    """Keeps the inode, the size and the modification time."""
    status, data = path.stat(), bytearray(path.read_bytes())
    data[-1] ^= 1
    path.write_bytes(data)
    os.utime(path, ns=(status.st_atime_ns, status.st_mtime_ns))


def test_a_moved_installation_works(box):
    box.copy_installation()
    box.transact("echo 1 > a")
    assert box.json("maintain", "status")["installed"] is True


def test_ysb_works_through_a_symlink(box):
    (box.root / "bin").mkdir()
    (box.root / "bin/ysb").symlink_to(box.prefix / "bin/ysb")
    box.prefix = box.root
    assert box.output("echo ran") == "ran\n"


def test_the_manifest_describes_the_components(box):
    text = box.component("manifest.json").read_text()
    for name in [*ROLES, "maintain"]:
        assert hashlib.sha256(box.component(name).read_bytes()).hexdigest() in text
        assert json.loads(text)["version"] in box.finish(box.spawn([box.component(name), "--version"])).stdout
    assert json.loads(text)["version"] in box.ysb("--version").stdout


@pytest.mark.parametrize("name", [*ROLES, "manifest.json"])
def test_missing_component(box, name):
    box.variables["PATH"] = f"{box.component('')}:/usr/bin:/bin"
    box.copy_installation()
    box.component(name).unlink()
    assert_does_not_run(box, "component", name)
    assert box.json("maintain", "status", code=None)["installed"] is False


@pytest.mark.parametrize("name", ROLES)
def test_component_altered_after_a_passed_check(box, name):
    box.copy_installation()
    box.transact("echo 1 > a")
    alter(box.component(name))
    assert_does_not_run(box, "component", name)
    assert box.json("maintain", "status", code=None)["installed"] is False


@pytest.mark.parametrize("text", ["", "{", "{}", "[]"])
def test_broken_manifest(box, text):
    box.copy_installation()
    box.component("manifest.json").write_text(text)
    assert_does_not_run(box, "component", "manifest")


def test_an_altered_writer_commits_nothing(box):
    box.copy_installation()
    box.draft("echo 1 > a")
    alter(box.component("fswriter"))
    assert "fswriter" in box.refused("component", "commit", code=1)["message"]


def test_refused_user_namespace_and_no_way_to_do_without(box):
    assert_does_not_run(
        box, "isolation", "namespace", under=[*systems.WITHOUT_FENCE, *systems.WITHOUT_NAMESPACES]
    )


@pytest.mark.parametrize("setup", ["touch state", "mkdir -m 555 state", "ln -s state state"])
def test_unusable_state_root(box, setup):
    box.shell(setup, cwd=box.root)
    assert_does_not_run(box, "state-root", str(box.state_home))


@pytest.mark.parametrize("path", ["project", "project/state", "alias/state"])
def test_state_root_inside_the_workspace(box, path):
    (box.root / "alias").symlink_to("project")
    assert_does_not_run(box, "state-root", "inside the workspace", "--state-root", box.root / path)
    assert box.tree() == {}


def test_home_is_no_workspace(box):
    assert_does_not_run(box, "workspace", "home", cwd=box.home)


def test_the_root_directory_is_no_workspace(box):
    assert box.json("drafts", "--workspace", "/", code=1)["error"]["code"] == "workspace"


def test_missing_workspace(box):
    assert_does_not_run(box, "workspace", "absent", "--workspace", box.root / "absent")


@pytest.mark.parametrize("role", ["fsreader", "fswriter", "journald"])
def test_roles_do_not_serve_inside_a_sandbox(box, role):
    script = f"mkdir /tmp/w; {box.component(role)} /tmp/state /tmp/w /tmp/home 3<&0 4>/dev/null"
    assert "inside a sandbox" in box.output(script, "--allow-read", box.prefix, code=1)
