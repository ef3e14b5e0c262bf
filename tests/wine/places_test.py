"""Places that have to be refused. Only the outside of Wine can make a link."""

import os
from pathlib import Path

import pytest

from tests.wine.product import WineProduct, wine
from tests.wine.workloads import read


@pytest.fixture
def product(tmp_path):
    for name in "workspace", "home", "outside":
        (tmp_path / name).mkdir()
    (tmp_path / "outside/secret").write_text("secret")
    return WineProduct(
        Path(os.environ["YSB_PREFIX"]), *(tmp_path / name for name in ("workspace", "state", "home"))
    )


def run(product, command):
    return product.ysb("run", "--", "cmd.exe", "/d", "/s", "/c", command)


@pytest.mark.parametrize("option", ["--workspace", "--state-root"])
@pytest.mark.parametrize(("place", "named"), [(r"\\.\NUL\a", "device"), ("a:b", "stream"), ("aux", "device")])
def test_a_place_that_is_no_directory_is_refused_by_name(product, option, place, named):
    before = read(product.home)
    place = rf".\{place}" if ":" in place else place
    places = {"--workspace": r"..\workspace", "--state-root": r"..\state", option: place}
    words = [word for pair in places.items() for word in pair]
    reply = wine(product.installed / "bin/ysb.exe", "log", *words, home=product.home, directory=product.home)
    assert reply.code == 1 and named in reply.words, reply
    assert read(product.home) == before


def test_a_linked_directory_is_neither_copied_nor_written_through(product):
    outside = product.workspace.parent / "outside"
    (product.workspace / "link").symlink_to(outside)
    before = read(outside)
    reply = run(product, r"type link\secret & mkdir link & echo a> link\new")
    assert "secret" not in reply.output, reply
    assert product.ysb("commit").code
    assert read(outside) == before and (product.workspace / "link").is_symlink()


def test_a_parent_that_became_a_link_is_a_conflict(product):
    moved = product.workspace.parent / "moved"
    (product.workspace / "src").mkdir()
    assert run(product, r"echo a> src\new").code == 0
    (product.workspace / "src").rename(moved)
    (product.workspace / "src").symlink_to(moved)
    reply = product.ysb("commit")
    assert (reply.error, reply.value["error"]["paths"]) == ("conflict", ["src/new"])
    assert not list(moved.iterdir())
