"""`ysb explain` names the rule behind each verdict, and a real run agrees with the verdict."""

import os
import shlex

import pytest
from support import trees

KEY = "-----BEGIN PRIVATE KEY-----\n"
POLICY = {"denyRead": ["secrets/"], "allowRead": [".env.test"], "denyWrite": ["*.lock", "frozen"]}


@pytest.fixture
def project(box):
    box.set_policy({"filesystem": POLICY})
    names = ".env .env.test .env.example .ssh/known secrets/a Cargo.lock src/main.c node_modules/x/.env"
    names += " real-netrc scripts/envrc tools/hooks/ closed/a ice/a bare/HEAD bare/objects/ .git/hooks/"
    box.write(dict.fromkeys(names.split(), "text\n"))
    box.write({"private.pem": KEY, "public.pem": "public\n", "blob": KEY})
    box.write({".git/config": "[core]\n\thooksPath = tools/hooks\n"})
    box.shell("ln .env twin; ln -s real-netrc .netrc; ln -s scripts/envrc .envrc; ln -s ice frozen")
    box.shell("ln -s blob linked.pem; ln -s src sources; ln -s /usr .aws; chmod 0 closed")
    return box


def observed(box, path):
    """The verdict as a run and its draft show it."""
    name = shlex.quote(path)
    if os.path.lexists(box / path) and box.output(f"test -e {name} || echo no"):
        return "hidden"
    report = box.report(f'mkdir -p "$(dirname {name})"; echo changed > {name}', "--discard")
    changes = [each for each in report["changes"] if each["kind"] == "file"]
    return next((flag for flag in ("hidden", "denied", "held") if changes[0][flag]), "visible")


@pytest.mark.parametrize(
    ("path", "verdict", "rule", "pattern", "source"),
    [
        ("src/main.c", "visible", "none", "", "src/main.c"),
        ("not/there/yet", "visible", "none", "", "not/there/yet"),
        ("sources/main.c", "visible", "none", "", "src/main.c"),
        (".env.example", "visible", "none", "", ".env.example"),
        (".env.test", "visible", "filesystem.allowRead", ".env.test", ".env.test"),
        ("node_modules/x/.env", "visible", "package", "", "node_modules"),
        ("public.pem", "visible", "content", "", "public.pem"),
        (".env", "hidden", "built-in", ".env", ".env"),
        (".ssh/known", "hidden", "built-in", ".ssh/", ".ssh"),
        (".aws", "hidden", "built-in", ".aws/", ".aws"),
        (".aws/bin", "hidden", "built-in", ".aws/", ".aws"),
        ("secrets/a", "hidden", "filesystem.denyRead", "secrets/", "secrets"),
        ("src/secrets/new", "hidden", "filesystem.denyRead", "secrets/", "src/secrets"),
        ("private.pem", "hidden", "content", "", "private.pem"),
        ("linked.pem", "hidden", "content", "", "linked.pem"),
        ("blob", "hidden", "link-target", "", "linked.pem"),
        ("twin", "hidden", "hard-link", "", ".env"),
        ("real-netrc", "hidden", "link-target", "", ".netrc"),
        ("closed", "hidden", "unreadable", "", "closed"),
        (".vscode/tasks.json", "held", "built-in", ".vscode", ".vscode"),
        (".git/hooks/pre-commit", "held", "git", "", ".git/hooks"),
        ("bare/config", "held", "git", "", "bare/config"),
        ("tools/hooks/pre-push", "held", "core.hooksPath", "", "tools/hooks"),
        ("scripts/envrc", "held", "link-target", "", ".envrc"),
        ("Cargo.lock", "denied", "filesystem.denyWrite", "*.lock", "Cargo.lock"),
        (".vscode/a.lock", "denied", "filesystem.denyWrite", "*.lock", ".vscode/a.lock"),
        ("ice/a", "denied", "link-target", "", "frozen"),
    ],
)
def test_in_the_workspace(project, path, verdict, rule, pattern, source):
    answer = project.json("explain", path)
    assert [answer[key] for key in ("verdict", "rule", "pattern", "source")] == [
        verdict,
        rule,
        pattern,
        source,
    ]
    assert answer["inWorkspace"] and pattern in answer["reason"]
    assert observed(project, path) == verdict


def test_names_that_are_not_there_yet(project):
    for path, rule in (
        ("src/.env", "built-in"),
        ("a/.ycode-sandbox-1/b", "reserved"),
        ("closed/a", "unreadable"),
    ):
        answer = project.json("explain", path)
        assert (answer["verdict"], answer["rule"], answer["kind"]) == ("hidden", rule, "absent")
    assert project.json("explain", "src/secrets/")["verdict"] == "hidden"
    assert project.json("explain", "src/secrets")["verdict"] == "visible"


def test_a_git_configuration_with_credentials(box):
    box.write({".git/config": '[remote "origin"]\n\turl = https://me:token@example.invalid/a\n'})
    assert box.json("explain", ".git/config")["rule"] == "git-credentials"


def test_a_link_is_explained_with_its_target(project):
    project.shell("ln -s .env shortcut; ln -s loop loop")
    answer = project.json("explain", "shortcut")
    assert (answer["verdict"], answer["kind"]) == ("visible", "symlink")
    assert (answer["target"]["path"], answer["target"]["verdict"]) == (".env", "hidden")
    assert project.json("explain", "loop")["target"] is None


def test_every_spelling_of_a_path(project):
    (project.root / "alias").symlink_to(project.workspace)
    for path in "../.env", "./../src/..//.env", project / ".env", project.root / "alias/.env":
        assert project.json("explain", path, cwd=project / "src")["path"] == ".env"
    for path in ".", project.root / "alias":
        assert project.json("explain", path)["path"] == "."


@pytest.mark.parametrize(
    ("path", "verdict", "rule"),
    [
        ("/usr/bin/env", "visible", "system"),
        ("/bin/sh", "visible", "system"),
        ("/dev/zero", "visible", "system"),
        ("/etc/shadow", "hidden", "credential"),
        ("/var/lib", "hidden", "outside"),
        ("~/notes", "hidden", "home"),
        ("~/sdk/tool", "visible", "filesystem.allowRead"),
        ("~/sdk-link", "visible", "filesystem.allowRead"),
        ("~/sdk/licence", "hidden", "filesystem.denyRead"),
        ("~/.cargo/bin/cargo", "visible", "toolchain"),
        ("~/.cargo/bin/.env", "hidden", "built-in"),
        ("~/.cargo/registry/index", "visible", "cache"),
        ("~/.cargo/credentials.toml", "hidden", "home"),
        ("~/../state/ycode-sandbox/cache/stamp", "hidden", "state-root"),
    ],
)
def test_outside_the_workspace(box, path, verdict, rule):
    names = "notes sdk/tool sdk/licence .cargo/bin/cargo .cargo/registry/index .cargo/credentials.toml other"
    names += " .cargo/bin/.env"
    trees.write(box.home, dict.fromkeys(names.split(), "text\n"))
    (box.home / "sdk-link").symlink_to("other")
    box.variables["PATH"] = f"{box.home}/.cargo/bin:/usr/bin:/bin"
    box.set_policy({"filesystem": {"allowRead": ["~/sdk", "~/sdk-link"], "denyRead": ["~/sdk/licence"]}})
    path = path.replace("~", str(box.home))
    answer = box.json("explain", path)
    assert (answer["verdict"], answer["rule"], answer["inWorkspace"]) == (verdict, rule, False)
    readable = box.output(f"ls -d {path}/ 2>/dev/null || head -c1 {path} 2>/dev/null | wc -c") != "0\n"
    assert readable == (verdict == "visible")


def test_the_answer_for_a_person_is_escaped(box):
    output = box.ysb("explain", "a\x1b[2J.key").stdout
    assert "hidden" in output and "*.key" in output and "\x1b" not in output
    assert box.json("explain", b"\xff.key")["pathBase64"] == "/y5rZXk="


def test_it_leaves_no_draft_and_no_run(project):
    project.ysb("explain", ".env")
    assert project.drafts() == [] and project.json("maintain", "runs") == []


def test_bad_input(box):
    for arguments in [], [""], ["a", "b"], ["a/" * 3000]:
        box.ysb("explain", *arguments, code=2)
    box.set_policy({"filesystem": {"denyread": []}})
    box.refused("policy", "explain", "a", code=1)
