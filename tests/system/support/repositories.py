"""Git repositories for a box."""

TOKEN = "dummy-token-41c7"
DATE = "2026-01-01T00:00:00Z"
FIRST_COMMIT = "git init -q -b main; mkdir -p d; seq 20 > d/f; git add -A; git commit -qm first"


def introduce(box):
    """Gives git a name and a fixed time inside and outside, so that equal commits get equal ids."""
    dates = {"GIT_AUTHOR_DATE": DATE, "GIT_COMMITTER_DATE": DATE, "GIT_EDITOR": "true"}
    box.variables |= dates
    box.set_policy({"env": {"set": dates}})
    (box.home / ".gitconfig").write_text("[user]\nname = T\nemail = t@example.invalid\n")
    return box


def fsck(box, cwd=None):
    assert box.shell("git fsck --strict --no-dangling 2>&1 | grep -v '^notice' || true", cwd) == ""


def subjects(box, revision="HEAD"):
    return box.shell(f"git log --format=%s {revision}").split()


def paths(report, **wanted):
    changes = report["changes"]
    return {each["path"] for each in changes if all(each[key] == value for key, value in wanted.items())}
