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


def test_the_hooks_path_is_held(repository):
    repository.shell("mkdir tools; git config core.hooksPath tools")
    assert held(repository.report("touch tools/pre-commit other")) == {"tools/pre-commit"}


def test_commits_go_unsigned_and_the_result_says_so(repository):
    repository.shell("git config commit.gpgsign true")
    report = repository.report("git commit -q --allow-empty -m inside")
    assert report["notes"] == ["git commits made in this run are not signed"]
