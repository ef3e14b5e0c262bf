"""What git would later obey or reveal."""

import pytest

TOKEN = "dummy-token-41c7"


@pytest.fixture
def repository(box):
    box.shell("git init -q; git config user.name T; git config user.email t@example.invalid")
    return box


def held(report):
    return {change["path"] for change in report["changes"] if change["held"]}


def test_a_run_reads_the_configuration_without_its_credentials(repository):
    repository.shell(f"git remote add origin https://me:{TOKEN}@example.invalid/r")
    seen = repository.output(f"git remote get-url origin; grep -rl {TOKEN} . || true")
    assert seen == "https://example.invalid/r\n"


def test_a_commit_keeps_the_credentials(repository):
    repository.shell(f"git config http.extraHeader 'Authorization: {TOKEN}'")
    before = repository.read(".git/config")
    repository.draft("git config a.b c")
    assert TOKEN not in repository.ysb("diff").stdout
    repository.commit("--allow-held")
    assert repository.read(".git/config") == before + "[a]\n\tb = c\n"


def test_a_repository_of_any_name_is_held(box):
    report = box.report("git init -q --bare --template= x; mkdir x/hooks y; touch x/hooks/h y/config")
    assert held(report) == {"x/HEAD", "x/config", "x/objects", "x/hooks", "x/hooks/h"}


@pytest.mark.parametrize(
    "setting",
    [
        "git config core.hooksPath tools",
        "git config core.hooksPath '~/../project/tools'",
        "git config --global core.hooksPath tools",
        "git config -f .git/more core.hooksPath tools; git config include.path more",
        "git config extensions.worktreeConfig true; git config --worktree core.hooksPath tools",
    ],
)
def test_the_hooks_path_is_held(repository, setting):
    repository.shell(f"mkdir tools; {setting}")
    assert repository.shell("realpath $(git rev-parse --git-path hooks)") == f"{repository / 'tools'}\n"
    assert held(repository.report("touch tools/pre-commit other")) == {"tools/pre-commit"}
    assert repository.json("explain", "tools/pre-commit")["rule"] == "core.hooksPath"


@pytest.mark.parametrize("where", ["", "--separate-git-dir .git/inner"])
def test_the_hooks_path_of_an_inner_repository_is_held(repository, where):
    repository.shell(
        f"git init -q {where} a/b; git -C a/b config core.hooksPath tools; mkdir a/b/tools tools"
    )
    script = "touch a/a a/b/other a/b/tools/pre-commit tools/pre-commit"
    assert held(repository.report(script)) == {"a/b/tools/pre-commit"}


def test_what_a_link_in_the_hooks_path_leads_to_is_held(repository):
    repository.shell("mkdir tools; git config core.hooksPath tools; ln -s ../check tools/pre-commit")
    assert held(repository.report("touch check other")) == {"check"}


def test_commits_go_unsigned_and_the_result_says_so(repository):
    repository.shell("git config commit.gpgsign true")
    report = repository.report("git commit -q --allow-empty -m inside")
    assert report["notes"] == ["git commits made in this run are not signed"]


def test_a_run_has_the_callers_name_and_preferences_and_nothing_else(box):
    box.write(
        {
            "../home/.gitconfig": '[user]\nname = A \\"B\\"\nemail = home@x\n[include]\npath = more\n'
            f'[includeIf "gitdir:{box.root}/project/"]\npath = ~/work\n'
            '[includeIf "gitdir:other/"]\npath = no\n',
            "../home/more": "[init]\ndefaultBranch = trunk\n[credential]\nhelper = store\n",
            "../home/work": "[user]\nemail = work@x",
            "../home/no": "[user]\nemail = other@x\n",
        }
    )
    script = "git config user.name; git config user.email; git branch --show-current"
    assert box.output(f"git init -q; {script}; ! git config credential.helper") == 'A "B"\nwork@x\ntrunk\n'
    assert box.shell(f"git init -q; {script}") == 'A "B"\nwork@x\ntrunk\n'


def test_git_does_not_collect_garbage_by_itself(repository):
    repository.shell("git config gc.autoPackLimit 1; git config gc.autoDetach false")
    pack = "git commit -q --allow-empty -m $n; git repack -q"
    report = repository.report(f"for n in 1 2; do {pack}; done; git commit -q --allow-empty -m 3")
    assert ".git/packed-refs" not in {change["path"] for change in report["changes"]}


def test_credentials_beside_the_configuration_are_hidden_too(repository):
    setting = f"[http]\n\textraHeader = {TOKEN}\n"
    repository.write(dict.fromkeys([".git/config.local", ".git/config.lock", ".gitconfig.mine"], setting))
    repository.write({".git/credentials": f"https://me:{TOKEN}@example.invalid\n"})
    assert repository.output(f"cat .git/config.local; ! grep -r {TOKEN} .") == "[http]\n"


def test_the_next_version_of_the_configuration_neither_shows_nor_ends_a_run(repository):
    repository.shell(f"git config http.extraHeader {TOKEN}")
    with repository.paused(":", "sleep 0.3; test ! -e .git/config.lock"):
        repository.shell("cp .git/config .git/config.lock")


@pytest.mark.parametrize("name", [".config/git/ignore", "mine"])
def test_a_run_ignores_what_the_caller_ignores(either_box, name):
    box = either_box
    box.write({f"../home/{name}": "*.swp\n", "a.swp": "", "b": ""})
    if name == "mine":
        box.write({"../home/.gitconfig": "[core]\nexcludesFile = ~/mine\n"})
    box.shell("git init -q")
    assert box.output("git status -s") == box.shell("git status -s") == "?? b\n"


def test_an_included_file_of_any_name_loses_and_keeps_its_credentials(repository):
    repository.write({".git/auth": f"# mine\n[http]\n\textraHeader = {TOKEN}\n"})
    repository.shell("git config include.path auth")
    repository.run(f"if grep -r {TOKEN} .; then false; fi; git config -f .git/auth a.b c")
    repository.commit("--allow-held")
    assert repository.shell("git config http.extraHeader; git config a.b") == f"{TOKEN}\nc\n"


def test_a_reflog_loses_the_credentials_that_git_pull_recorded(either_box):
    box = either_box
    commit = "git -c user.name=T -c user.email=t@x commit -q --allow-empty -m"
    address = f"https://me:{TOKEN}@example.invalid/r"
    box.shell(f"git init -q -b main; {commit} 1; git clone -q . ../up; cd ../up; {commit} 2")
    box.shell(f"git -c url.../up.insteadOf={address} pull -q {address} main")
    assert TOKEN in box.read(".git/logs/HEAD") and TOKEN in box.read(".git/logs/refs/heads/main")
    assert box.report("git reflog")["draft"] is None
    seen = box.output(f"{commit} 3; grep -r {TOKEN} . || git reflog --format=%gs")
    assert seen.splitlines()[:2] == ["commit: 3", "pull -q https://example.invalid/r main: Fast-forward"]
    box.commit()
    assert box.shell("git reflog main | wc -l") == "3\n"
    box.ysb("undo")
    box.draft("git checkout -qb other; git branch -qD main")
    box.commit()
    box.ysb("undo")
    box.draft(f"{commit} 4")
    box.shell(f"{commit} 5")
    assert ".git/logs/HEAD" in box.conflicts("commit")


def test_gits_own_large_files_are_not_taken_for_secrets(repository):
    repository.shell("git commit -q --allow-empty -m 1")
    repository.write({".git/logs/HEAD": repository.read(".git/logs/HEAD") * 70000})
    repository.shell("truncate -s 9M .git/index.stash.1")
    assert (repository / ".git/logs/HEAD").stat().st_size > 8 << 20
    repository.transact("test -e .git/index.stash.1; git commit -q --allow-empty -m 2")
