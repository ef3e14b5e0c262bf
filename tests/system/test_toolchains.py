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


@pytest.mark.parametrize(
    ("variable", "entry", "needed"),
    [
        ("NVM_DIR", "versions/node/v20/bin", "versions/node/v20/lib/a"),
        ("PYENV_ROOT", "shims", "versions/3.12/a"),
        ("ASDF_DATA_DIR", "shims", "installs/a"),
        ("MISE_DATA_DIR", "shims", "installs/a"),
    ],
)
def test_a_manager_that_a_variable_has_moved(box, variable, entry, needed):
    trees.write(box.root, {f"moved/{needed}": "needed"})
    put_on_path(box, f"../moved/{entry}")
    box.variables |= {variable: str(box.root / "moved"), "PATH": f"{box.root}/moved/{entry}:/usr/bin:/bin"}
    assert box.output(f"tool ${variable}/{needed}") == "needed"


def test_rustup_is_found_from_cargo_when_both_have_moved(box):
    trees.write(box.home, {"r/toolchains/a": "needed", "c/credentials.toml": SECRET})
    put_on_path(box, "c/bin")
    box.variables |= {"CARGO_HOME": f"{box.home}/c", "RUSTUP_HOME": f"{box.home}/r"}
    assert box.output("test ! -e ~/c/credentials.toml; tool $RUSTUP_HOME/toolchains/a") == "needed"


@pytest.mark.parametrize(
    ("variable", "below", "inside"),
    [
        ("CARGO_HOME", "registry", "$CARGO_HOME/registry"),
        ("GOPATH", "pkg/mod", "$GOPATH/pkg/mod"),
        ("npm_config_cache", "_cacache", "$npm_config_cache/_cacache"),
        ("XDG_CACHE_HOME", "uv", "$UV_CACHE_DIR"),
    ],
)
def test_a_cache_that_a_variable_has_moved(box, variable, below, inside):
    moved = box.root / "moved"
    box.variables[variable] = str(moved)
    assert box.output(f"echo ${{{variable}-unset}}") == "unset\n"
    trees.write(moved, {f"{below}/a": "old ", "token": SECRET})
    before = trees.snapshot(moved)
    assert box.output(f"cd {inside}; echo new >> a; touch ../lock; cat a {moved}/token || :") == "old new\n"
    assert trees.snapshot(moved) == before


@pytest.mark.root
def test_a_cache_outside_every_private_directory_is_writable(box):
    script = 'mount -t tmpfs none /mnt; mkdir -p /mnt/cargo/registry; CARGO_HOME=/mnt/cargo exec "$@"'
    box.run("cd $CARGO_HOME; touch lock registry/a", under=["unshare", "--mount", "sh", "-ec", script, "sh"])


def test_cargos_credentials_are_hidden_where_its_home_is_readable(box):
    trees.write(box.root, {"tools/cargo/credentials.toml": SECRET, "tools/cargo/config.toml": "config"})
    box.variables["CARGO_HOME"] = f"{box.root}/tools/cargo"
    assert (
        box.output(f"cat {box.root}/tools/cargo/*.toml || :", "--allow-read", box.root / "tools") == "config"
    )


def link_on_path(box, target):
    put_on_path(box, ".local/bin")
    (box.home / ".local/bin/linked").symlink_to(target)


@pytest.mark.parametrize("target", ["../../apps/1.0/tool", "../../apps/current/tool"])
def test_a_link_on_path_brings_its_program(box, target):
    put_on_path(box, "apps/1.0")
    trees.write(box.home, {"apps/1.0/notes": SECRET})
    (box.home / "apps/current").symlink_to("1.0")
    link_on_path(box, target)
    assert box.output("echo 1 | linked; cat ~/apps/1.0/notes || :") == "1\n"
    assert box.ysb("explain", box.home / ".local/bin/linked").stdout.count(": visible") == 2
    box.set_policy({"filesystem": {"denyRead": ["~/apps"]}})
    box.run("linked", code=127)


def test_a_link_on_path_brings_its_programs_installation(box):
    put_on_path(box, "venv/bin")
    trees.write(box.home, {"venv/pyvenv.cfg": "needed", "venv/.env": SECRET})
    link_on_path(box, box.home / "venv/bin/tool")
    assert box.output("linked ~/venv/pyvenv.cfg ~/venv/.env || :") == "needed"


@pytest.mark.parametrize("target", ["private", "private/notes"])
def test_a_link_on_path_brings_nothing_but_a_program(box, target):
    trees.write(box.home, {"private/notes": SECRET})
    link_on_path(box, box.home / target)
    assert box.output("cat ~/private/notes || :") == ""
