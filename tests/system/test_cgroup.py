"""With a delegated cgroup v2 the limits are hard. `make test-old-kernel` provides one."""

import os
import signal
import tempfile
from pathlib import Path

import pytest
from support.box import PYTHON
from support.processes import role_of, wait_until

MIB = 1 << 20
FORKS = """
import os, signal
for count in range(60):
    try:
        os.fork() or signal.pause()
    except BlockingIOError:
        break
open("count", "w").write(str(count))
"""

as_either_user = pytest.mark.parametrize("user", ["user", pytest.param("root", marks=pytest.mark.root)])


def group_of(pid):
    lines = Path(f"/proc/{pid}/cgroup").read_text().splitlines()
    return Path("/sys/fs/cgroup", *(line.removeprefix("0::/") for line in lines if line.startswith("0::")))


def is_empty(group):
    return "populated 0" in (group / "cgroup.events").read_text()


class Tree:
    """A subtree of one test's own, with a leaf for the caller."""

    def __init__(self, top):
        self.top = top
        self.caller = top / "caller"
        self.under = ["sh", "-c", 'echo 0 > "$0/cgroup.procs" && exec "$@"', self.caller]
        (top / "cgroup.subtree_control").write_text("+memory +pids")
        self.caller.mkdir()

    def runs(self):
        return list(self.top.glob("ycode-sandbox-*"))

    def remove(self):
        (self.top / "cgroup.kill").write_text("1")
        wait_until(lambda: is_empty(self.top))
        for group in *filter(Path.is_dir, self.top.iterdir()), self.top:
            group.rmdir()


@pytest.fixture
def tree():
    parent = group_of("self").parent
    controllers = parent / "cgroup.subtree_control"
    if not os.access(controllers, os.W_OK) or not {"memory", "pids"} <= set(controllers.read_text().split()):
        pytest.skip("needs a delegated cgroup v2 with the memory and pids controllers")
    tree = Tree(Path(tempfile.mkdtemp(prefix="ysb-", dir=parent)))
    yield tree
    tree.remove()


def is_hard(report, limit):
    isolation = report["isolation"]
    assert (limit in isolation["hardLimits"]) != (limit in isolation["bestEffortLimits"])
    return limit in isolation["hardLimits"]


def denials(report):
    return [denial["message"] for denial in report["denials"]]


def fork_until_refused(box, tree):
    box.write({"forks.py": FORKS})
    report = box.report(f"exec {PYTHON} -IS forks.py", "--commit", under=tree.under)
    return int(box.read("count")), report


@as_either_user
def test_limits_are_hard_and_the_group_is_removed(box, tree, user):
    report = box.report("true", under=tree.under)
    assert is_hard(report, "memoryBytes") and is_hard(report, "processes")
    assert denials(report) == []
    assert tree.runs() == []


def test_the_group_has_the_policys_limits_and_only_the_run(box, tree):
    box.set_policy({"limits": {"memoryBytes": 64 * MIB, "processes": 20}})
    host = box.start_paused(":", under=tree.under)
    (group,) = tree.runs()
    expected = {"memory.max": 64 * MIB, "memory.swap.max": 0, "memory.oom.group": 1, "pids.max": 21}
    assert {name: int((group / name).read_text()) for name in expected} == expected
    assert len((group / "cgroup.procs").read_text().split()) == 2
    assert group_of(host.pid) == group_of(role_of(host, "launcher")) == tree.caller
    box.finish(host, 0, b"\n")


@pytest.mark.parametrize(
    ("limit", "script"),
    [
        (32 * MIB, f"{PYTHON} -IS -c 'b\"x\" * (200 << 20)' || true"),
        (32 * MIB, "head -c 200M /dev/zero > /tmp/large || true"),
        (1, "true"),
    ],
    ids=["heap", "tmp", "too-low-to-start"],
)
def test_passing_the_memory_limit_ends_the_whole_run(box, tree, limit, script):
    box.set_policy({"limits": {"memoryBytes": limit}})
    report = box.report(f"{script}; touch survived", "--commit", code=125, under=tree.under)
    assert denials(report) == [f"the run was ended: it passed limits.memoryBytes, which is {limit}"]
    assert box.tree() == {}
    assert tree.runs() == []


def test_cached_files_do_not_end_a_run(box, tree):
    box.set_policy({"limits": {"memoryBytes": 32 * MIB}})
    assert denials(box.report("head -c 64M /dev/zero > large; rm large", under=tree.under)) == []


@as_either_user
def test_a_refused_fork_is_a_denial(box, tree, user):
    box.set_policy({"limits": {"processes": 20}})
    count, report = fork_until_refused(box, tree)
    assert count == 19
    assert denials(report) == ["the run was refused a new process: it passed limits.processes, which is 20"]


def test_the_largest_limits(box, tree):
    box.set_policy({"limits": {"memoryBytes": 2**63 - 1, "processes": 2**63 - 1}})
    assert is_hard(box.report("true", under=tree.under), "memoryBytes")


def test_the_callers_task_limit_is_carried_over(box, tree):
    (tree.caller / "pids.max").write_text("30")
    count, report = fork_until_refused(box, tree)
    assert 10 < count < 30
    assert is_hard(report, "memoryBytes")
    assert denials(report) == []


@pytest.mark.parametrize("setting", ["memory.max", "memory.high"])
def test_a_run_stays_under_the_callers_other_limits(box, tree, setting):
    (tree.caller / setting).write_text(str(512 * MIB))
    assert not is_hard(
        box.report("grep -q '^0::.*/caller$' /proc/self/cgroup", under=tree.under), "memoryBytes"
    )


def test_a_limit_further_up_is_not_blamed_on_the_policy(box, tree):
    (tree.top / "memory.max").write_text(str(64 * MIB))
    (tree.top / "memory.swap.max").write_text("0")
    report = box.report(
        f"{PYTHON} -IS -c 'b\"x\" * (200 << 20)'", code=128 + signal.SIGKILL, under=tree.under
    )
    assert denials(report) == []


def test_without_the_controller_memory_is_polled(box, tree):
    (tree.top / "cgroup.subtree_control").write_text("-memory")
    box.set_policy({"limits": {"memoryBytes": 32 * MIB}})
    script = f"{PYTHON} -IS -c 'import signal; held = b\"x\" * (64 << 20); signal.pause()'"
    report = box.report(script, code=125, under=tree.under)
    assert not is_hard(report, "memoryBytes")
    assert "memoryBytes" in denials(report)[0]


def test_the_next_run_removes_only_dead_runs_groups(box, tree):
    live = box.start_paused(":", under=tree.under)
    (kept,) = tree.runs()
    killed = box.start_paused(":", under=tree.under)
    os.kill(role_of(killed, "launcher"), signal.SIGKILL)
    box.finish(killed, 125)
    (leftover,) = set(tree.runs()) - {kept}
    wait_until(lambda: is_empty(leftover))
    (tree.top / "someone-elses").mkdir()

    box.run("true", under=tree.under)
    assert tree.runs() == [kept]
    assert (tree.top / "someone-elses").exists()
    box.finish(live, 0, b"\n")
