"""Held paths need an explicit word, and denied paths can never be committed."""

import pytest

HELD = [
    *[".git/hooks/pre-commit", ".git/config", "sub/.git/hooks/post-merge", ".git/commondir", "linked/.git"],
    *[".envrc", "sub/.envrc", ".vscode/tasks.json", ".idea/a.xml", ".devcontainer/a.json", ".mcp.json"],
    *[".claude/settings.json", ".env", "new.key", "node_modules/p/.git/config"],
]
FREE = [
    "src/hooks/a",
    "config",
    ".git/description",
    ".env.example",
    "node_modules/p/.vscode/a",
    "node_modules/.env",
]


def held(report):
    return {
        change["path"] for change in report["changes"] if change["held"] and change["kind"] != "directory"
    }


def test_which_paths_are_held(box):
    report = box.report(
        f"for path in {' '.join(HELD + FREE)}; do mkdir -p $(dirname $path); echo 1 > $path; done"
    )
    assert held(report) == set(HELD)
    assert set(box.refused("held", "commit")["paths"]) >= set(HELD)
    box.commit("--allow-held")
    assert set(box.tree()) >= set(HELD + FREE)


@pytest.mark.parametrize("script", ["echo 2 > .envrc", "chmod +x .envrc", "rm .envrc"])
def test_commit_flag_refuses_a_held_path(box, script):
    box.write({".envrc": "1"})
    before, report = box.tree(), box.report(script, "--commit", code=125)
    assert (report["error"]["code"], report["error"]["paths"]) == ("held", [".envrc"])
    assert (box.tree(), box.drafts()) == (before, [report["draft"]])


def test_which_symlinks_are_held(box):
    box.write({".env": "1", "d/a": "1"})
    report = box.report(
        "ln -s .env secret; ln -s ../../outside d/up; ln -s ~/.ssh home; ln -s secret chain;"
        "mkdir node_modules; ln -s ../.env node_modules/secret;"
        "ln -s d/a inside; ln -s ../d/a d/back; ln -s nowhere dangling; ln -s /usr/bin/env system"
    )
    assert held(report) == {"secret", "d/up", "home", "chain", "node_modules/secret"}


def test_the_target_of_a_linked_held_path_is_held(box):
    box.shell("mkdir -p .git scripts/hooks; ln -s ../scripts/hooks .git/hooks; echo 1 > rc; ln -s rc .envrc")
    assert held(box.report("echo 1 > scripts/hooks/pre-commit; echo 2 > rc")) == {
        "scripts/hooks/pre-commit",
        "rc",
    }


@pytest.mark.parametrize(
    "script", ["echo 2 > d/Cargo.lock", "rm d/Cargo.lock", "rm -r d", "chmod +x d/Cargo.lock"]
)
def test_denied_even_with_allow_held(box, script):
    box.write({"d/Cargo.lock": "1"})
    box.set_policy({"filesystem": {"denyWrite": ["Cargo.lock"]}})
    box.draft(script)
    assert box.refused("denied", "commit", "--allow-held")["paths"] == ["d/Cargo.lock"]


@pytest.mark.parametrize(("key", "code"), [("denyWrite", "denied"), ("denyRead", "hidden")])
@pytest.mark.parametrize("when", ["run", "commit"])
def test_a_commit_enforces_both_policies(box, key, code, when):
    box.write({"a": "1"})
    strict = {"filesystem": {key: ["a"]}}
    box.set_policy(strict if when == "run" else {})
    box.draft("echo 2 > a")
    box.set_policy(strict if when == "commit" else {})
    assert box.refused(code, "commit", "--allow-held")["paths"] == ["a"]
