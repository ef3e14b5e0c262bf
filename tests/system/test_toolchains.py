"""What a run is shown of the caller's home: tools, caches and a git identity, but no credentials."""

import pytest
from support import trees

SECRET = "made-up-secret"
# A PATH entry, and a file elsewhere that its programs need.
TOOLCHAINS = {
    ".nvm/versions/node/v20/bin": ".nvm/versions/node/v20/lib/a",
    ".pyenv/shims": ".pyenv/versions/3.12/a",
    ".cargo/bin": ".rustup/toolchains/stable/a",
    ".local/share/mise/shims": ".local/share/mise/installs/a",
    ".local/bin": ".local/share/pipx/venvs/a",
    "some-venv/bin": "some-venv/pyvenv.cfg",
    "some-rust/bin": "some-rust/lib/rustlib/a",
    "some-tools/node_modules/.bin": "some-tools/node_modules/pnpm/a",
}
CACHES = [".npm/_cacache", ".cache/pip", ".cache/uv", ".cargo/registry", "go/pkg/mod", ".m2/repository"]
CREDENTIALS = [
    *[".cargo/credentials.toml", ".npmrc", ".npm/_logs/a", ".m2/settings.xml", ".config/pip/pip.conf"],
    *[".cache/huggingface/token", ".local/share/keyrings/a", ".local/share/uv/credentials/a", ".netrc"],
    *[".git-credentials", "project2/notes"],
]


def put_on_path(box, *entries):
    for entry in entries:
        trees.write(box.home, {f"{entry}/tool": '#!/bin/sh\ncat "$@"\n'})
        (box.home / entry / "tool").chmod(0o755)
    box.variables["PATH"] = ":".join([*(str(box.home / entry) for entry in entries), "/usr/bin", "/bin"])


@pytest.mark.parametrize("entry", TOOLCHAINS)
def test_a_toolchain_is_there_read_only_if_path_leads_to_it(box, entry):
    needed = f"~/{TOOLCHAINS[entry]}"
    trees.write(box.home, {TOOLCHAINS[entry]: "needed"})
    box.run(f"test ! -e {needed}")
    put_on_path(box, entry)
    before = trees.snapshot(box.home)
    script = f"echo 1 > {needed} || :; touch ~/{entry}/new || :; test ! -e ~/{entry}/new; tool {needed}"
    assert box.output(script) == "needed"
    assert trees.snapshot(box.home) == before


def test_caches_are_readable_and_privately_writable(box):
    trees.write(box.home, {f"{cache}/{name}": "old " for cache in CACHES for name in ("a", "d/b")})
    before = trees.snapshot(box.home)
    script = f"for cache in {' '.join(CACHES)}; do cd ~/$cache; echo new >> a; rm -r d; mkdir e; cat a; done"
    for _ in range(2):
        assert box.output(script) == "old new\n" * len(CACHES)
    assert (trees.snapshot(box.home), box.drafts()) == (before, [])


def test_credentials_beside_them_are_absent(box):
    trees.write(box.home, dict.fromkeys(CREDENTIALS, SECRET) | {f"{cache}/a": "1" for cache in CACHES})
    put_on_path(box, *TOOLCHAINS, "project2/bin")
    script = f"tool /dev/null; grep -rl {SECRET} ~ || :"
    assert len(box.shell(script).split()) == len(CREDENTIALS)
    assert box.output(script) == ""


@pytest.mark.parametrize("entry", [".", "..", "to-home"])
def test_a_path_entry_does_not_show_the_whole_home(box, entry):
    trees.write(box.home, {"notes": SECRET})
    (box.home / "to-home").symlink_to(box.home)
    box.variables["PATH"] = f"{box.home}/{entry}:/usr/bin:/bin"
    assert box.output("cat ~/notes ~/to-home/notes || :") == ""


def test_the_policy_hides_a_toolchain_or_a_cache(box):
    put_on_path(box, ".cargo/bin", "bin")
    trees.write(box.home, {".cargo/registry/a": "1"})
    box.set_policy({"filesystem": {"denyRead": ["~/.cargo"]}})
    assert box.output("cd; find . -type f") == "./bin/tool\n"


@pytest.mark.parametrize("file", [".gitconfig", ".config/git/config"])
def test_git_has_the_callers_name_and_nothing_else(box, file):
    config = f"""
[user]
    name = "Some One"
    email = one@example.invalid
    signingKey = {SECRET}
[commit]
    gpgSign = true
[credential]
    helper = store
[http]
    extraHeader = {SECRET}
"""
    trees.write(box.home, {file: config})
    assert box.output("git config --global --list").splitlines() == [
        "user.name=Some One",
        "user.email=one@example.invalid",
    ]
    script = "git init -q; git commit -q --allow-empty -m first; git log --format='%an <%ae>'"
    assert box.output(script, "--discard") == "Some One <one@example.invalid>\n"
