"""The Debian package, installed by dpkg in a scratch root. `make test-deb`."""

import contextlib
import json
import os
import re
from pathlib import Path

import pytest
from support import trees
from support.terminal import Terminal

PROFILE = "etc/apparmor.d/ycode-sandbox"


def dpkg(box, *arguments):
    forced = "--force-not-root,script-chrootless,bad-path"
    box.finish(box.spawn(["dpkg", "--root", box.root / "system", "--log=/dev/null", forced, *arguments]))


def install(box):
    (package,) = Path(os.environ["YSB_PREFIX"]).glob("*.deb")
    dpkg(box, "--install", package)


@pytest.fixture
def system(box):
    root = box.root / "system"
    trees.write(root, {"var/lib/dpkg/status": ""})
    install(box)
    box.prefix = root / "usr"
    box.variables["PATH"] = f"{box.prefix}/bin:/usr/bin:/bin"
    return root


def test_the_main_job(box, system):
    box.write({"a": "old", "b": "old", ".env": "made-up-secret"})
    assert box.json("maintain", "status")["installed"]
    assert box.output("cat .env || :") == ""
    box.round_trip("echo new > a; rm b; mkdir c")


def test_removal_leaves_nothing(box, system):
    dpkg(box, "--purge", "ycode-sandbox")
    assert [path.name for path in system.iterdir()] == ["var"]


def test_the_profile_is_in_force_only_where_apparmor_can_read_it(box, system):
    assert not (system / PROFILE).is_symlink()
    trees.write(system, {"etc/apparmor.d/abi/4.0": ""})
    install(box)
    ((place, names),) = re.findall(
        r'^profile \S+ "/(.*)/{(.*)}"', (system / PROFILE).read_text(), re.MULTILINE
    )
    assert [system / place / name for name in names.split(",")] == [
        *map(box.component, ["drafter", "launcher"])
    ]
    dpkg(box, "--remove", "ycode-sandbox")
    assert not (system / PROFILE).is_symlink()


def test_an_administrators_own_profile_stays(box, system):
    trees.write(system, {"etc/apparmor.d/abi/4.0": "", PROFILE: "mine"})
    install(box)
    dpkg(box, "--purge", "ycode-sandbox")
    assert (system / PROFILE).read_text() == "mine"


def manual(box, name):
    return box.shell(f"MANWIDTH=200 LC_ALL=C man -M {box.prefix}/share/man {name}")


@pytest.mark.parametrize(("page", "command"), [("ysb", []), ("ysb-maintain", ["maintain"])])
def test_the_manual_has_every_subcommand_and_option(box, system, page, command):
    text = manual(box, page)
    names = re.findall(r"^  ([a-z]\S*)", box.ysb(*command, "--help").stdout, re.MULTILINE)
    assert len(names) > 5
    for name in set(names) - {"maintain"}:
        usage = box.ysb(*command, name, "--help").stdout
        for word in name, usage.splitlines()[1], *re.findall(r"--[a-z-]+", usage):
            assert word in text


def test_the_manual_has_the_policys_keys(box, system):
    limits = json.loads((box.prefix / "share/ycode-sandbox/policy.schema.json").read_text())["properties"][
        "limits"
    ]
    assert set(re.findall(r"^ +limits\.(\w+)", manual(box, "ysb-policy"), re.MULTILINE)) == set(
        limits["properties"]
    )


SHELLS = {
    "bash": (
        ["bash", "--norc"],
        ". /usr/share/bash-completion/bash_completion; . SHARE/bash-completion/completions/ysb",
    ),
    "zsh": (["zsh", "-f"], "fpath+=(SHARE/zsh/vendor-completions); autoload compinit; compinit -uD"),
    "fish": (["fish", "--no-config"], "source SHARE/fish/vendor_completions.d/ysb.fish"),
}


@pytest.mark.parametrize("shell", SHELLS)
def test_completion(box, system, shell):
    box.write({"some-file": "", "some-other/": ""})
    transaction, draft = box.transact("echo 1 > a"), box.draft("echo 2 > a")
    completed = {
        "ysb expl": "ysb explain",
        "ysb run --no-pt": "ysb run --no-pty",
        "ysb maintain self": "ysb maintain self-test",
        "ysb maintain cleanup --dr": "ysb maintain cleanup --dry-run",
        "ysb diff --json ": f"ysb diff --json {draft}",
        "ysb undo ": f"ysb undo {transaction}",
        "ysb run --policy some-f": "ysb run --policy some-file",
        "ysb run --policy=some-f": "ysb run --policy=some-file",
        "ysb log --workspace some": "ysb log --workspace some-other",
        "ysb run -- sha256s": "ysb run -- sha256sum",
        "ysb run --timeout 5 cat some-f": "ysb run --timeout 5 cat some-file",
    }
    command, load = SHELLS[shell]
    # Each line is completed, then gets `echo` put in front of it.
    keys = "".join(f"{line}\t\x05 >> ../completed\x01echo \n" for line in completed)
    keys = load.replace("SHARE", f"{box.prefix}/share") + f"\n{keys}exit\n"
    with contextlib.closing(Terminal(box)) as terminal:
        streams = dict.fromkeys(["stdin", "stdout", "stderr"], terminal.device)
        terminal.process = box.spawn(["setsid", "--ctty", *command], start_new_session=False, **streams)
        terminal.type(keys)
        terminal.finish()
    assert (box.root / "completed").read_text().replace("/", "").splitlines() == list(completed.values())
