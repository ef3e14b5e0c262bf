"""Package managers rearrange their caches, which takes more of an overlay than adding files does."""

import pytest
from support import trees
from support.box import PYTHON

CACHE = ".cache/uv"
CHANGES = {
    "remove and make again": ("rm -r d; mkdir d; touch d/new", "./d/new"),
    "publish by rename": (
        f'mkdir t; touch t/new; {PYTHON} -IS -c \'import os; os.rename("t", "d/sub/t")\'; rm d/sub/a',
        "./d/sub/t/new",
    ),
}


@pytest.mark.parametrize("change", CHANGES)
def test_directories_in_a_cache(box, change):
    script, left = CHANGES[change]
    trees.write(box.home, {f"{CACHE}/d/sub/a": "1"})
    before = trees.snapshot(box.home)
    assert box.output(f"touch kept; cd ~/{CACHE}; {script}; find . -type f").split() == [left]
    assert trees.snapshot(box.home) == before
    assert list(box.state.rglob("new")) == []


def test_writes_to_a_cache_count_against_a_limit(box):
    trees.write(box.home, {f"{CACHE}/a": "1"})
    box.set_policy({"limits": {"memoryBytes": 16 << 20, "draftBytes": 16 << 20}})
    report = box.report(f"head -c 24M /dev/zero > ~/{CACHE}/large; sleep 300", code=125)
    assert [denial["code"] for denial in report["denials"]] == ["limit"]
