"""Credentials that git keeps beside its configuration: in included files, and in any ref's reflog."""

import pytest
from support import systems
from support.repositories import paths
from test_reads import Reader

TOKEN = "dummy-token-7be2"
AUTH = f"[http]\n\textraHeader = {TOKEN}\n"
SEARCH = f"grep -rl {TOKEN} . || true"

# How a configuration comes to include conf/local.
WAYS = {
    "include": "git config include.path ../conf/local",
    "absolute": 'git config include.path "$PWD/conf/local"',
    "from the home": "git config include.path '~/../project/conf/local'",
    "under a condition": "git config includeIf.onbranch:other.path ../conf/local",
    "twice removed, in a circle": "git config include.path ../conf/a; git config -f conf/a include.path b; "
    "git config -f conf/b includeIf.onbranch:other.path a; git config -f conf/b include.path local",
    "through a link": "ln -s conf/local link; git config include.path ../link",
    "a worktree's": "git config -f .git/config.worktree include.path ../conf/local",
    "a nested repository's": "git init -q conf; git -C conf config include.path ../local",
    "a .gitconfig": "git config -f .gitconfig include.path conf/local",
    "the caller's": 'git config --global include.path "$PWD/conf/local"',
    "the caller's, linked": 'git config -f conf/a include.path "$PWD/conf/local"; '
    'ln -s "$PWD/conf/a" ~/.gitconfig',
}


@pytest.fixture
def repository(box):
    box.shell("git init -q -b main")
    box.write({"conf/local": AUTH})
    return box


@pytest.mark.parametrize("way", WAYS)
def test_an_included_file_with_credentials_is_hidden(repository, way):
    repository.shell(WAYS[way])
    assert repository.output(f"git status >/dev/null; {SEARCH}") == ""
    assert Reader(repository).read("conf/local") == "hidden"


def test_its_content_and_the_policy_decide(repository):
    box, reader = repository, Reader(repository)
    assert box.output(SEARCH) == "./conf/local\n" and reader.read("conf/local") == AUTH.encode()
    box.shell(WAYS["include"])
    assert box.output(SEARCH) == "" and reader.read("conf/local") == "hidden"
    assert "a git configuration includes it" in str(box.json("explain", "conf/local"))
    box.draft("echo 1 > conf/local")
    box.refused("hidden", "commit", "--allow-held")
    for name, shown in (".git/config", False), ("conf/local", True):
        box.set_policy(policy := {"filesystem": {"allowRead": [name]}})
        reader.policy = policy
        assert (TOKEN in box.output("cat conf/local || true")) == shown
        assert (reader.read("conf/local") != "hidden") == shown
    box.set_policy({})
    box.write({"conf/local": "[user]\nname = Included\n"})
    assert box.output("git config user.name") == "Included\n"


def test_what_an_included_file_includes_is_held(repository):
    repository.shell("git config include.path ../a; git config -f a include.path b")
    assert paths(repository.report("touch b c"), held=True) == {"b"}
    assert "part of git's configuration" in str(repository.json("explain", "b"))


def test_a_run_ends_when_an_included_file_gains_credentials(repository):
    repository.shell(f"{WAYS['include']}; : > conf/local")
    host = repository.start_paused("sleep 0.2")
    with open(repository / "conf/local", "a") as file:
        file.write(AUTH)
    assert host.wait(60) == 125


def test_a_pipe_that_is_included_stops_nothing(repository):
    repository.shell("mkfifo pipe ../pipe")
    repository.write({".gitconfig": "[include]\npath = pipe\npath = ../pipe\npath = conf/local\n"})
    assert repository.output(SEARCH) == ""


@pytest.mark.parametrize("then", [":", "git pack-refs --all"])
@pytest.mark.parametrize("under", [[], systems.WITHOUT_NAMESPACES], ids=["overlay", "copy"])
def test_the_reflog_of_a_fetched_ref_loses_its_credentials(box, under, then):
    box.under = under
    commit = "git -c user.name=T -c user.email=t@x commit -q --allow-empty -m"
    address, log = f"https://me:{TOKEN}@example.invalid/r", ".git/logs/refs/remotes/up/a/main"
    refspec = "main:refs/remotes/up/a/main"
    box.shell(f"git init -q -b main; {commit} 1; git clone -q . ../up; git fetch -q ../up {refspec}")
    box.shell(f"{then}; cd ../up; {commit} 2")
    for _ in range(2):
        assert box.output(f"wc -l < {log}") == "1\n"
    box.shell(f"git -c url.../up.insteadOf={address} pull -q {address} {refspec}; {then}")
    assert TOKEN in box.read(log)
    for _ in range(2):
        assert box.output(f"{SEARCH}; grep -c https://example.invalid {log}") == "1\n"
    assert TOKEN.encode() not in Reader(box).read(log)
    box.transact("git update-ref refs/remotes/up/a/main HEAD~")
    assert box.shell("git reflog up/a/main | wc -l") == "3\n"
