"""Files and directories of one of the caller's other groups work as they do outside."""

import pytest


@pytest.mark.parametrize(
    "script",
    [
        "echo more >> d/f",
        "echo more >> link",
        "chmod 600 d/f",
        "touch d/f d/new",
        "mv d/f d/g",
        "mv link other",
        "ln d/f d/twin",
        "truncate -s 1 d/f",
        "rm -r d",
        'python3 -c \'import os; os.rename("d", "e")\'',
    ],
)
def test_changes_are_those_made_outside(box, second_group, script):
    box.shell(f"mkdir d; echo old > d/f; ln -s d/f link; chgrp -Rh {second_group} .; cp -a . ../twin")
    listing = "find . -printf '%p %y %m %l\\n' | sort; grep -r '' . | sort"
    before = box.tree()
    box.shell(script, cwd=box.root / "twin")
    box.transact(script)
    assert box.shell(listing) == box.shell(listing, cwd=box.root / "twin")
    box.ysb("undo")
    assert box.tree() == before


def test_one_such_file_among_the_callers_own_keeps_its_group(box, second_group):
    box.shell(f"echo old > f; chgrp {second_group} f")
    box.transact("echo new >> f")
    assert (box.read("f"), (box / "f").stat().st_gid) == ("old\nnew\n", second_group)


def test_opening_it_for_writing_is_no_change(box, second_group):
    box.shell(f"echo old > f; chgrp {second_group} f")
    assert box.report(": >> f")["changes"] == []
