"""`maintain self-test` passes on a sound installation, and otherwise names the step, cause and remedy."""

import hashlib
import json
import shutil

import pytest
from support import systems


@pytest.fixture(autouse=True)
def temporary(box):
    """Whatever its outcome, the self-test leaves nothing there, and touches none of the caller's places."""
    path = box.root / "tmp"
    path.mkdir()
    box.variables["TMPDIR"] = str(path)
    yield path
    assert not [*path.iterdir(), *box.workspace.iterdir(), *box.home.iterdir()]
    assert not box.state.exists()


def failure(box, step, cause=None, **options):
    result = box.json("maintain", "self-test", code=1, **options)
    assert (result["ok"], result["failedStep"], result["cause"]) == (False, step, cause), result
    states = [each["state"] for each in result["steps"]]
    failed = [each["name"] for each in result["steps"]].index(step)
    assert states == ["passed"] * failed + ["failed"] + ["skipped"] * (len(states) - failed - 1)
    assert step in result["error"]["message"]
    return result["error"]


def in_own_namespace(script):
    """What the script mounts or sets is seen only by the product that it starts."""
    space = ["unshare", "--map-root-user", "--mount", "sh", "-ec", f'{script}; exec "$@"', "sh"]
    return [*systems.WITHOUT_FENCE, *space]


def failing(calls, error):
    return ["strace", "-f", "-o", "/dev/null", "-e", f"trace={calls}", "-e", f"inject={calls}:error={error}"]


def patch(box, name, old, new):
    """Makes a faulty role that the manifest vouches for."""
    box.copy_installation()
    role, manifest = box.component(name), box.component("manifest.json")
    genuine = role.read_bytes()
    assert old in genuine and len(old) == len(new)
    role.write_bytes(genuine.replace(old, new))
    before, after = (hashlib.sha256(each).hexdigest() for each in (genuine, role.read_bytes()))
    manifest.write_text(manifest.read_text().replace(before, after))


def test_every_guarantee_is_tried(box):
    result = box.json("maintain", "self-test")
    assert result["ok"] is True and result["failedStep"] is None and "error" not in result
    assert {step["state"] for step in result["steps"]} == {"passed"}
    assert {step["guarantee"] for step in result["steps"]} == set(range(1, 9))
    assert result["durable"] == box.json("maintain", "status")["durable"]


def test_it_needs_no_state_root_home_or_tools(box):
    command = ["env", "-i", f"TMPDIR={box.variables['TMPDIR']}", box.component("maintain"), "self-test"]
    result = box.finish(box.spawn(command))
    assert "steps passed" in result.stdout and "durable: " in result.stdout


def test_it_leaves_the_callers_input_and_policy_alone(box):
    policy = box.root / "config/ycode-sandbox/policy.json"
    policy.parent.mkdir(parents=True)
    policy.write_text("not JSON")
    box.variables["XDG_CONFIG_HOME"] = str(box.root / "config")
    with policy.open("rb", buffering=0) as stdin:
        box.ysb("maintain", "self-test", stdin=stdin)
        assert stdin.tell() == 0


def test_a_file_system_that_is_not_durable_is_no_failure(box, other_file_system):
    result = box.json("maintain", "self-test", "--state-root", other_file_system / "state")
    assert result["ok"] is True and result["durable"] is False


@pytest.mark.root
def test_as_root(box):
    assert box.json("maintain", "self-test")["ok"] is True


def test_a_missing_component(box):
    box.copy_installation()
    box.component("fsreader").unlink()
    assert "fsreader" in failure(box, "components")["message"]
    result = box.ysb("maintain", "self-test", code=1)
    assert "FAILED components" in result.stdout and "Install" in result.stderr


def test_a_drafter_that_shows_secrets(box):
    patch(box, "drafter", b".env\n.env.*\n", b".xxx\n.env.*\n")
    assert ".env" in failure(box, "hidden-file")["message"]


def test_a_drafter_that_passes_variables_on(box):
    patch(box, "drafter", b"LC_IDENTIFICATION\0", b"YSB_SELF_TEST_KEY\0")
    failure(box, "environment")


def test_a_launcher_that_misreports_a_timeout(box):
    patch(box, "launcher", b"timed-out\0", b"cancelled\0")
    failure(box, "journal")


def test_no_temporary_directory(box):
    box.variables["TMPDIR"] = str(box.root / "missing")
    assert "TMPDIR" in failure(box, "sandbox")["remedy"]


def test_no_namespaces_left(box):
    under = in_own_namespace("echo 0 > /proc/sys/user/max_user_namespaces")
    assert "user.max_user_namespaces" in failure(box, "sandbox", "max-user-namespaces", under=under)["remedy"]


# With a part of /proc covered, the kernel lets the namespace be created and then refuses a mount in it.
COVERED_SETTINGS = "mount -t tmpfs none /proc/sys/kernel"


def test_apparmors_restriction(box):
    script = f"{COVERED_SETTINGS}; echo 1 > /proc/sys/kernel/apparmor_restrict_unprivileged_userns"
    remedy = failure(box, "sandbox", "apparmor", under=in_own_namespace(script))["remedy"]
    assert "apparmor_restrict_unprivileged_userns" in remedy
    assert str(box.component("{drafter,launcher}")) in remedy


def test_a_container(box):
    script = f"{COVERED_SETTINGS}; mount -t tmpfs none /run; touch /run/.containerenv"
    assert "Docker" in failure(box, "sandbox", "container", under=in_own_namespace(script))["remedy"]


def test_no_landlock(box):
    under = failing("landlock_create_ruleset", "EOPNOTSUPP")
    assert "lsm=" in failure(box, "sandbox", "no-landlock", under=under)["remedy"]


@pytest.mark.skipif(not shutil.which("setarch"), reason="needs setarch")
def test_an_old_kernel(box):
    under = ["setarch", "--uname-2.6", *failing("landlock_create_ruleset", "ENOSYS")]
    assert "5.15" in failure(box, "sandbox", "old-kernel", under=under)["remedy"]


def test_inside_a_sandbox(box):
    arguments = ["--state-root", box.root / "outer", "--allow-read", box.prefix]
    result = box.ysb("run", *arguments, "--", box.component("maintain"), "self-test", "--json", code=1)
    assert json.loads(result.stdout)["cause"] == "nested"
