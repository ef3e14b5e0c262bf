"""Secrets that git tracks, and credentials in its configuration."""

import hashlib

import pytest
from support import systems
from support.repositories import FIRST_COMMIT, TOKEN, introduce, paths

TRACKED = r"""mkdir -p deep/er .aws/in; echo default > .env; printf '\0\1' > deep/er/a.p12
chmod +x deep/er/a.p12; echo region > .aws/in/config; ln -s shared .env.link; echo shared > shared"""
EDITS = f"for f in .env deep/er/a.p12 .aws/in/config .aws/new .env.new shared; do echo {TOKEN} >> $f; done"


@pytest.fixture(params=["overlay", "copy"])
def repository(request, box):
    introduce(box).shell(f"{TRACKED}; {FIRST_COMMIT}")
    if request.param == "copy":
        box.shell("mkdir mounted")
        box.under = systems.with_submount(box / "mounted", box / "mounted")
    return box


@pytest.mark.parametrize("storing", [":", "git gc -q", "git -c repack.useDeltaBaseOffset=false gc -q"])
def test_a_run_sees_the_head_version(repository, storing):
    repository.shell(
        f"for n in $(seq 9); do seq $((300 - n)) > big.key; git add -A; git commit -qm $n; done; {storing}"
    )
    repository.shell(EDITS)
    script = (
        f"git status -s; cat .env .aws/in/config .env.link; ls .aws; wc -l < big.key; ! grep -rl {TOKEN} ."
    )
    assert repository.output(script) == "default\nregion\nshared\nin\n291\n"
    assert repository.drafts() == []
    assert "version in HEAD" in repository.json("explain", ".aws/in/config")["reason"]


def test_a_change_is_committed_only_while_the_real_file_is_that_version(repository):
    repository.shell(f"echo {TOKEN} >> .env")
    report = repository.report("echo more >> .env")
    assert paths(report, hidden=True, held=False) == {".env"}
    assert repository.ysb("diff").stdout.endswith(" default\n+more\n")
    repository.refused("hidden", "commit", "--allow-held")
    repository.shell("git checkout -q .env")
    repository.commit()
    assert repository.read(".env") == "default\nmore\n"
    repository.ysb("undo")
    assert repository.read(".env") == "default\n"


@pytest.mark.parametrize("script", ["echo more >> .env", "rm .env", "rm -r .aws", "mv deep other"])
def test_a_secret_saved_after_the_run_is_not_lost(repository, script):
    assert paths(repository.report(script), hidden=True) == set()
    repository.shell(EDITS)
    repository.refused("hidden", "commit", "--allow-held")


def test_tracked_secrets_can_be_removed_but_not_their_untracked_neighbours(repository):
    repository.shell(f"echo {TOKEN} > .aws/credentials")
    repository.transact("rm -r .aws deep .env .env.link")
    assert repository.shell("find . -path ./.git -prune -o -type f -print | sort").split() == [
        "./.aws/credentials",
        "./d/f",
        "./shared",
    ]


def test_what_the_policy_hides_has_no_stand_in(repository):
    repository.set_policy({"filesystem": {"denyRead": [".env"]}})
    repository.run("test ! -e .env; test -e .aws/in/config")
    repository.set_policy({"filesystem": {"denyRead": [".git"]}})
    repository.run("test ! -e .env; test ! -e .aws")


def test_a_checkout_with_carriage_returns_is_not_modified(repository):
    repository.shell("git config core.autocrlf true; rm .env; git checkout -q .env; grep -q '\r' .env")
    assert repository.output("git status -s") == ""


def test_a_submodule_has_its_own_head(box):
    introduce(box).shell(
        f"mkdir ../library; (cd ../library; echo inner > .env; {FIRST_COMMIT}); {FIRST_COMMIT}"
    )
    box.shell(f"git -c protocol.file.allow=always submodule -q add ../library sub; echo {TOKEN} > sub/.env")
    assert box.output("cat sub/.env; git -C sub status -s") == "inner\n"


def test_a_damaged_repository_leaves_the_file_hidden(box):
    introduce(box).shell(f"{TRACKED}; {FIRST_COMMIT}; git gc -q")
    box.shell("for p in .git/objects/pack/*.pack; do chmod u+w $p; truncate -s 40 $p; done")
    box.run("test ! -e .env")


@pytest.mark.parametrize(
    ("script", "remotes"),
    [
        ("git config a.b c", f"o https://me:{TOKEN}@x.invalid/r"),
        ("git remote rename o p", f"p https://me:{TOKEN}@x.invalid/r"),
        ("git remote set-url o https://x.invalid/other", f"o https://me:{TOKEN}@x.invalid/other"),
        ("git remote set-url o https://y.invalid/r", "o https://y.invalid/r"),
        ("git remote remove o", ""),
    ],
)
def test_a_changed_configuration_keeps_its_credentials(repository, script, remotes):
    repository.shell(
        f"git remote add o https://me:{TOKEN}@x.invalid/r; git config http.extraHeader 'A: {TOKEN}'"
    )
    before = repository.read(".git/config")
    repository.draft(script)
    assert TOKEN not in repository.ysb("diff").stdout + repository.shell(
        f"grep -rl {TOKEN} ../state/*/drafts || :"
    )
    repository.commit("--allow-held")
    assert repository.shell("git remote -v | head -n 1").split()[:2] == remotes.split()
    assert repository.shell("git config http.extraHeader") == f"A: {TOKEN}\n"
    assert repository.read(".git/config").count(TOKEN) == 2
    assert TOKEN not in repository.output("cat .git/config")
    repository.ysb("undo")
    assert repository.read(".git/config") == before


def test_a_renewed_token_is_kept_and_another_edit_conflicts(repository):
    repository.shell(f"git remote add o https://me:{TOKEN}@x.invalid/r")
    repository.draft("git config a.b c")
    repository.shell("git remote set-url o https://me:renewed@x.invalid/r; git config d.e f")
    assert repository.conflicts("commit", "--allow-held") == [".git/config"]
    repository.shell("git config --unset d.e")
    repository.commit("--allow-held")
    assert repository.shell("git remote get-url o; git config a.b") == "https://me:renewed@x.invalid/r\nc\n"


def test_head_is_found_in_a_large_pack_with_long_offsets(box):
    introduce(box).shell(f"echo default > .env; {FIRST_COMMIT}; echo {TOKEN} > .env")
    # An index is searched by halves only where many ids share their first byte.
    wanted = box.shell("git rev-parse HEAD:.env")[:2]
    texts = (f"{n}\n" for n in range(100_000, 250_000))
    alike = [text for text in texts if hashlib.sha1(f"blob 7\0{text}".encode()).hexdigest()[:2] == wanted]
    box.write({"../blobs": "".join(f"blob\ndata 7\n{text}" for text in alike)})
    box.shell(
        """git fast-import --quiet < ../blobs
        cd .git/objects; git cat-file --batch-all-objects --batch-check='%(objectname)' > ../all
        git pack-objects -q --window=0 --index-version=2,0 ../pack < ../all
        rm -rf ?? pack/*; mv ../pack-* pack"""
    )
    assert box.output("cat .env") == "default\n"


@pytest.mark.parametrize(("run", "commit"), [(["--draft", "work"], []), ([], ["--except", "new"])])
def test_a_draft_that_lasts_keeps_the_credentials_too(repository, run, commit):
    repository.shell(f"git remote add o https://me:{TOKEN}@x.invalid/r")
    before = repository.read(".git/config")
    repository.run("git config a.b c; touch new", *run)
    repository.commit("--allow-held", *commit)
    assert repository.read(".git/config") == before + "[a]\n\tb = c\n"
