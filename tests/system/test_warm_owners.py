"""A lasting drafter asks again only after the owners of files that were reported."""

import pytest
from support.lane import Lane


@pytest.mark.parametrize("change", ["chgrp {} d/f", "rm d/f; echo old > d/f; chgrp {} d/f"])
def test_another_group_is_noticed_when_the_directory_is_read_again(box, second_group, change):
    lane = Lane(box)
    with lane.input:
        box.write({"d/f": "old\n"})
        for name in "abc":
            box.write({f"d/{name}": ""})
            lane.output("true")
        box.shell(change.format(second_group) + "; touch d/new")
        assert lane.output("echo new >> d/f; cat d/f") == "old\nnew\n"
