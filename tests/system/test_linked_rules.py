"""Rules follow what a name leads to."""

import pytest

SECRET = "made-up-secret"


@pytest.mark.parametrize(
    ("link", "target", "inside", "content"),
    [
        (".npmrc", "conf/npmrc", "", f"_authToken={SECRET}"),
        ("server.pem", "conf/blob", "", f"-----BEGIN PRIVATE KEY-----\n{SECRET}"),
        (".aws", "conf/aws", "/credentials", SECRET),
        ("secrets", "conf/vault", "/a", SECRET),
    ],
)
def test_the_target_of_a_hidden_link_is_hidden(box, link, target, inside, content):
    box.set_policy({"filesystem": {"denyRead": ["secrets"]}})
    box.write({target + inside: content})
    script = f"cat {link}{inside} {target}{inside} || :"
    assert SECRET in box.output(script)
    (box / link).symlink_to(target)
    assert box.output(script) == ""


def test_a_linked_certificate_stays_visible(box):
    box.write({"conf/blob": "public"})
    (box / "server.pem").symlink_to("conf/blob")
    assert box.output("cat server.pem") == "public"


def test_a_chain_of_links_and_a_hard_link_to_its_end(box):
    box.write({"real/blob": SECRET})
    box.shell("ln -s real conf; ln -s conf/blob middle; ln -s middle .env; ln real/blob twin")
    assert box.output("cat .env middle conf/blob real/blob twin || :") == ""


@pytest.mark.parametrize("name", ["Cargo.lock", "conf/lock"])
def test_the_target_of_a_denied_link_is_denied(box, name):
    box.set_policy({"filesystem": {"denyWrite": ["Cargo.lock"]}})
    box.write({"conf/lock": "1"})
    (box / "Cargo.lock").symlink_to("conf/lock")
    box.draft(f"echo 2 > {name}")
    assert box.refused("denied", "commit", "--allow-held")["paths"] == ["conf/lock"]


@pytest.mark.parametrize(
    ("links", "script", "path"),
    [
        ("touch b; ln -s b a; ln -s a .envrc", "rm a; echo 1 > a", "a"),
        ("mkdir -p real/vs; ln -s real cfg; ln -s cfg/vs .vscode", "rm cfg; mkdir -p cfg/vs", "cfg"),
        ("ln -s absent .envrc", "echo 1 > absent", "absent"),
    ],
)
def test_every_step_from_a_held_link_is_held(box, links, script, path):
    box.shell(links)
    box.draft(script)
    assert path in box.refused("held", "commit")["paths"]


@pytest.mark.parametrize(
    ("links", "code"),
    [
        ("ln -s conf/real .env", "hidden"),
        ("ln -s ../../conf/real far/leaf/.env", "hidden"),
        ("ln -s $PWD/conf .ssh", "hidden"),
        ("ln -s conf/real middle; ln -s middle server.pem", "hidden"),
        ("ln conf/real far/leaf/.env", "hidden"),
        ("ln -s conf/real Cargo.lock", "denied"),
        ("ln -s conf/real .envrc", "held"),
        ("ln -s conf/new .env", "held"),
    ],
)
def test_a_link_that_is_made_after_sealing(box, links, code):
    box.set_policy({"filesystem": {"denyWrite": ["Cargo.lock"]}})
    box.write({"conf/real": f"-----BEGIN PRIVATE KEY-----\n{SECRET}", "far/leaf/": ""})
    box.draft("echo 1 | tee conf/real conf/new")
    box.shell(links)
    box.refused(code, "commit")


@pytest.mark.parametrize(("link", "code"), [(".envrc", "held"), (".env", "hidden")])
def test_a_link_that_is_made_between_the_runs_of_a_named_draft(box, link, code):
    box.write({"conf/real": "1"})
    box.run("echo 2 > conf/real", "--draft=work")
    (box / link).symlink_to("conf/real")
    assert box.report("touch other", "--draft=work", "--commit", code=125)["error"]["code"] == code
    assert box.read("conf/real") == "1"


def test_a_link_that_only_the_commits_policy_is_about(box):
    box.write({"conf/real": "1", "far/leaf/": ""})
    box.shell("ln -s ../../conf/real far/leaf/secrets")
    box.draft("echo 2 > conf/real")
    box.set_policy({"filesystem": {"denyRead": ["secrets"]}})
    assert box.refused("hidden", "commit")["paths"] == ["conf/real"]


def test_other_new_links_do_not_stop_a_commit(box):
    box.write({"conf/real": "1", "other": "1", "node_modules/": ""})
    box.draft("echo 2 > conf/real")
    box.shell("ln -s other .env; ln -s conf/real server.pem; ln -s ../conf/real node_modules/.env")
    box.shell("ln -s .envrc .envrc; mkdir -m 0 closed")
    box.commit()
    assert box.read("conf/real") == "2\n"
