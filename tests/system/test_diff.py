"""`ysb diff` prints a patch that git applies."""

import os
import random
import shlex

import pytest

PATCHES = {
    "text": "sed -i '3d; 50s/$/ changed/; 99a added' lines; echo new > new; rm -r dir",
    "line-ends": r"printf 'no end' > lines; echo >> unended; printf 'a\r\nb\r\n' > dir/a",
    "empty-files": ": > new; : > lines; rm blank",
    "modes": "chmod +x lines; echo 1 >> unended; chmod +x unended; echo 1 > tool; chmod +x tool",
    "symlinks": "ln -sfn unended link; ln -s lines new",
    "kinds": "rm link lines; echo real > link; ln -s unended lines",
    "directory-to-file": "rm -r dir; echo flat > dir",
    "binary-update": "tail -c 30000 binary > t; cat t t > binary; rm t",
    "binary-move": "mv binary dir/moved",
    "binary-to-text": "cat binary > lines; echo text > binary",
    "large-text": "seq 400000 > new; seq 5 300000 > lines",
    "patch-lookalike": r"printf -- '--- a/x\n+++ b/x\n@@ -1 +1 @@\n\\ No newline\n' > lines",
    "control-characters": r"printf '\033[2J\377\n' > lines",
    "odd-names": 'for n in {}; do echo 1 > "$n"; done'.format(
        shlex.join(["a b", "tab\t", "new\nline", 'q"\\', "\u00e9", os.fsdecode(b"\xff")])
    ),
}


@pytest.mark.parametrize("case", PATCHES)
def test_git_apply_gives_what_commit_gives(box, case):
    box.write({"binary": random.Random(1).randbytes(50_000), "unended": "x", "blank": "", "dir/a": "a\nb\n"})
    box.shell("seq 100 > lines; ln -s lines link; cp -a . ../copy")
    box.draft(PATCHES[case])
    (box.root / "patch").write_bytes(os.fsencode(box.ysb("diff").stdout))
    box.commit()
    committed, box.workspace = box.tree(), box.root / "copy"
    box.shell("git apply --whitespace=nowarn ../patch")
    assert box.tree() == committed


def test_diff_is_against_the_baseline_after_a_later_edit(box):
    box.write({"a": "baseline\n"})
    box.draft("echo draft > a")
    box.write({"a": "later\n"})
    assert box.ysb("diff").stdout.endswith("-baseline\n+draft\n")


def test_diff_of_unreadable_content(box):
    box.draft("mkdir d; echo inside > d/f; chmod 0 d/f d")
    assert "+inside\n" in box.ysb("diff").stdout


def test_diff_does_not_follow_symlinks(box):
    (box.home / "private").write_text("private words")
    box.draft("ln -s ~/private link")
    patch = box.ysb("diff").stdout
    assert f"+{box.home}/private" in patch and "private words" not in patch
