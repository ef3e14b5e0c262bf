"""A small project, and an edit of it with every kind of operation."""

from pathlib import Path

from tests.crash import tree
from tests.crash.product import shell

PROJECT = """
mkdir -p src/deep doomed/inner was-directory locked opened
for name in untouched src/edited src/deep/edited src/deleted script large linked was-file \\
    doomed/file doomed/inner/file was-directory/file locked/edited locked/deleted
do echo "old $name" > $name
done
ln linked other-name
setfattr -n user.note -v kept src/edited
ln -s untouched link
chmod 555 locked
"""

EDIT = """
rm -r src/deleted doomed was-file was-directory link linked
mkdir -p fresh-tree/inner was-file
chmod 755 locked script
rm locked/deleted
for name in src/edited src/deep/edited src/created linked fresh-tree/file fresh-tree/inner/file \\
    was-file/file was-directory locked/edited locked/created
do echo "new $name" > $name
done
seq 170000 > large
ln -s src/edited link
ln -s ../untouched src/new-link
chmod 555 locked
chmod 700 opened
"""


def create(workspace: Path) -> None:
    shell(PROJECT, workspace)


def expected(scratch: Path, *scripts: str) -> tree.Tree:
    return tree.made_by(scratch, PROJECT, *scripts)
