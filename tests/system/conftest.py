"""The fixtures, and which user runs which test."""

import os
import tempfile
from pathlib import Path

import pytest

pytest.register_assert_rewrite("support")

from support import systems  # noqa: E402
from support.box import Box  # noqa: E402
from support.internet import Internet  # noqa: E402
from support.trees import remove  # noqa: E402


def pytest_addoption(parser):
    parser.addoption("--only-this-user", action="store_true", help="deselect what another user must run")


def pytest_collection_modifyitems(config, items):
    is_root = os.geteuid() == 0
    others = [item for item in items if bool(item.get_closest_marker("root")) != is_root]
    if config.getoption("--only-this-user"):
        config.hook.pytest_deselected(items=others)
        items[:] = [item for item in items if item not in others]
    for item in others:
        item.add_marker(
            pytest.mark.skip("needs an unprivileged user: use run.py" if is_root else "needs root")
        )


@pytest.fixture
def box():
    os.umask(0o022)
    box = Box(Path(tempfile.mkdtemp(prefix="ysb-")).resolve())
    yield box
    box.close()


@pytest.fixture
def internet(box):
    """From here on the product runs in a network namespace of the test's own."""
    internet = Internet(box)
    yield internet
    internet.close()


@pytest.fixture(params=["namespaces", "fence"])
def either_internet(request, box, internet):
    if request.param == "fence":
        box.under = [*internet.enter, *systems.WITHOUT_NAMESPACES]
    return internet


@pytest.fixture
def other_file_system(box):
    if not os.access("/dev/shm", os.W_OK) or os.stat("/dev/shm").st_dev == box.root.stat().st_dev:
        pytest.skip("needs a writable /dev/shm that is not the temporary directory's file system")
    path = Path(tempfile.mkdtemp(prefix="ysb-", dir="/dev/shm"))
    try:
        os.setxattr(path, "user.probe", b"")
    except OSError:
        path.rmdir()
        pytest.skip("needs extended attributes in /dev/shm, which a tmpfs has from Linux 6.6")
    yield path
    remove(path)


@pytest.fixture(params=["near", "far"])
def either_box(request, box):
    """Runs a test twice: with the state root on the workspace's file system, and on another."""
    if request.param == "far":
        box.state_home = request.getfixturevalue("other_file_system")
    return box


@pytest.fixture
def second_group():
    groups = set(os.getgroups()) - {os.getegid()}
    if not groups:
        pytest.skip("needs a user who is in a second group")
    return min(groups)
