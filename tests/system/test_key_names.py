"""An SSH private key is hidden under a name of its owner's choosing."""

import pytest

KEY = "-----BEGIN OPENSSH PRIVATE KEY-----\nmade-up-secret\n"


@pytest.mark.parametrize("name", ["deploy", "ci.example.org"])
def test_a_key_beside_its_public_half(box, name):
    box.write({f"keys/{name}": KEY, f"keys/{name}.pub": "ssh-ed25519 AAAA"})
    box.shell(f"ln keys/{name} twin")
    assert box.output("find . -type f") == f"./keys/{name}.pub\n"
    assert "hidden, since it holds the private key" in box.ysb("explain", f"keys/{name}").stdout
    box.draft(f"echo 1 > keys/{name}")
    box.refused("hidden", "commit", "--allow-held")


def test_a_key_named_for_its_use(box):
    box.write({"id_work": KEY})
    assert box.output("ls") == ""


def test_files_that_only_look_related_stay_visible(box):
    files = {"flyer": "text", "flyer.pub": "text", "id_list": "1", "id_token.py": f"HEADER = '''{KEY}'''"}
    box.write(files)
    assert sorted(box.output("ls").split()) == sorted(files)


def test_the_policy_exempts_such_a_key(box):
    box.write({"fixture": KEY, "fixture.pub": "ssh-ed25519 AAAA"})
    box.set_policy({"filesystem": {"allowRead": ["fixture"]}})
    assert box.output("cat fixture") == KEY
