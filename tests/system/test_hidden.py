"""Hidden paths do not exist for a run, and no commit harms them."""

import pytest
from support.box import listed

SECRET = "made-up-secret"
PRIVATE_KEY = f"-----BEGIN PRIVATE KEY-----\n{SECRET}\n"
SECRETS = {
    **dict.fromkeys(
        [".env", ".env.local", "id_rsa", "id_ed25519", "tls.key", "a.p12", "a.pfx", ".netrc"], SECRET
    ),
    **dict.fromkeys([".pypirc", ".git-credentials", ".ssh/a", ".aws/a", ".gnupg/a", ".kube/a"], SECRET),
    "server.pem": PRIVATE_KEY,
    ".npmrc": f"//registry.invalid/:_authToken={SECRET}\n",
}
LOOKALIKES = {
    **dict.fromkeys([".env.example", ".env.sample", ".env.template", "id_rsa.pub", "environment"], "plain"),
    **dict.fromkeys(["node_modules/p/.env", "lib/site-packages/p/test.key"], "plain"),
    "cert.pem": "-----BEGIN CERTIFICATE-----\n",
    ".npmrc": "save-exact=true\n",
}


def visible(box, *flags):
    return set(box.output("find . ! -type d -printf '%P\\n'", *flags).splitlines())


def test_built_in_secrets_are_hidden_at_any_depth(box):
    box.write({f"{folder}{name}": text for folder in ("", "a/b/") for name, text in SECRETS.items()})
    assert box.output("find . | sort").split() == [".", "./a", "./a/b"]
    assert box.output(f"for name in {' '.join(SECRETS)}; do cat $name a/b/$name || :; done") == ""


def test_lookalikes_are_visible(box):
    box.write(LOOKALIKES)
    assert visible(box) == set(LOOKALIKES)


def test_links_do_not_reveal_a_secret(box):
    box.write({".env": SECRET, ".ssh/key": SECRET})
    box.shell("mkdir d; ln .env d/hard; ln .ssh/key inner; ln -s .env soft")
    assert box.output("cat d/hard inner soft || :") == ""


def test_the_target_of_a_secret_name_is_hidden(box):
    box.write({"config/real": SECRET})
    box.shell("ln -s config/real .env")
    assert box.output("cat .env config/real || :") == ""


def test_a_directory_that_cannot_be_searched_for_secrets_is_hidden(box):
    box.write({"locked/.env": SECRET, "locked/plain": "plain"})
    (box / "locked").chmod(0)
    assert box.output("ls -A") == ""
    assert any("locked" in note for note in box.report("chmod 700 locked", code=1)["notes"])


def test_secrets_that_appear_between_runs(box):
    box.write({"d/e/server.pem": "public"})
    for _ in range(2):
        assert visible(box) == {"d/e/server.pem"}
    box.write({"d/e/server.pem": PRIVATE_KEY})
    assert visible(box) == set()
    box.write({"d/e/.env": SECRET})
    assert visible(box) == set()


def test_a_secret_saved_again_during_the_run_stays_hidden(box):
    box.write({"d/.env": "first"})
    with box.paused(":", "test ! -e d/.env"):
        box.shell(f"echo {SECRET} > d/t; mv d/t d/.env")
    assert box.drafts() == []


def test_hiding_keeps_a_directorys_mode(box):
    box.write({"d/.env": SECRET})
    (box / "d").chmod(0o750)
    assert box.output("stat -c %a d; echo 1 > d/a") == "750\n"
    assert box.changes() == {("d/a", "create", "file")}


@pytest.mark.parametrize(
    "script",
    ["echo mine > d/.env", "rm -r d", "mv d e", "rm -r d; mkdir d", "rm -r d; echo 1 > d", "mkdir d/.env"],
)
def test_no_commit_harms_a_secret(box, script):
    box.write({"d/.env": SECRET, "d/a": "1"})
    box.draft(script)
    assert SECRET not in box.ysb("diff").stdout
    result = box.json("commit", "--allow-held", code=None)
    assert "transaction" in result or result["error"]["code"] == "hidden"
    assert [path for path, entry in box.tree().items() if entry.content == SECRET] == ["d/.env"]


def test_overwriting_a_secret_is_refused_by_name(box):
    box.write({".env": SECRET})
    box.draft("echo mine > .env; echo 1 > a")
    assert box.refused("hidden", "commit", "--allow-held")["paths"] == [".env"]


def test_the_policy_adds_and_exempts(box):
    box.write(dict.fromkeys(["secrets/a", "d/x.private", "top", "d/top", ".env", ".env.test"], "1"))
    box.set_policy(
        {"filesystem": {"denyRead": ["secrets/", "*.private", "/top"], "allowRead": [".env.test"]}}
    )
    assert visible(box) == {"d/top", ".env.test"}
    box.set_policy({})
    assert visible(box) == {"secrets/a", "d/x.private", "top", "d/top"}


def test_a_policy_in_the_workspace_is_not_read(box):
    names = ["policy.json", ".config/ycode-sandbox/policy.json", ".ycode-sandbox/policy.json"]
    box.write({".env": SECRET, **dict.fromkeys(names, '{"filesystem": {"allowRead": [".env"]}}')})
    assert ".env" not in visible(box)


def test_reserved_names_are_neither_shown_nor_accepted(box):
    box.write({".ycode-sandbox-old": "1"})
    assert visible(box) == set()
    report = box.report("mkdir d; echo 1 > .ycode-sandbox-new; echo 1 > d/.ycode-sandbox-new")
    assert ("d", "create", "directory") in listed(report["changes"])
    box.ysb("commit", "--allow-held", code=None)
    assert set(box.tree()) <= {".ycode-sandbox-old", "d"}


@pytest.mark.parametrize("name", ["[id]", "a*", "open[", "back\\slash"])
def test_a_whole_path_is_taken_as_it_is_written(box, name):
    box.workspace = box.home / f"in {name}"
    box.write({f"{name}/.env": "1", f"{name}/notes": "", "i/.env": "", "ab/.env": ""})
    assert box.output("find . -name .env", "--allow-read", f"{name}/.env") == f"./{name}/.env\n"
    for root in box.workspace, f"~/in {name}":
        box.set_policy({"filesystem": {"denyRead": [f"{root}/{name}/notes", f"{box.workspace}/*.absent"]}})
        assert box.output("find . -type f") == ""
    box.set_policy({"filesystem": {"allowRead": [f"{box.workspace}/*"]}})
    assert box.output("find . -name .env") == ""


def test_a_new_secret_is_found_among_many_cached_directories(box):
    box.write({f"part{number % 6}/unit{number}/file": "" for number in range(600)})
    for _ in range(2):
        box.run("true")
    box.write({"part1/unit7/.env": "s", "part2/unit8/new/.env": "s"})
    box.shell("mv part3/unit9 ../away; mkdir part3/unit9; echo s > part3/unit9/.env")
    assert box.output("find . -name .env; find . -name file | wc -l") == "599\n"
