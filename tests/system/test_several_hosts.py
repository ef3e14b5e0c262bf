"""Hosts that share a workspace or a state root."""

import json

from support.interrupt import FILES, HALF_WAY, SWAP, draft_of_updates, stopped_at, swapped

HOSTS = 6


def outcomes(box, processes):
    answers = [json.loads(box.finish(process, None).stdout) for process in processes]
    return sorted(answer["error"]["code"] if "error" in answer else "done" for answer in answers)


def test_first_use_by_many_at_once(box):
    for process in [box.start("run", "--commit", "--", "touch", f"f{n}") for n in range(HOSTS)]:
        box.finish(process)
    assert (len(box.tree()), box.states()) == (HOSTS, ["committed"] * HOSTS)
    box.ysb("maintain", "verify")


def test_many_workspaces_share_one_state_root(box):
    places = [box.root / f"w{n}" for n in range(HOSTS)]
    for place in places:
        place.mkdir()
    for process in [box.start("run", "--commit", "--", "touch", "a", cwd=place) for place in places]:
        box.finish(process)
    assert [len(box.json("log", cwd=place)) for place in places] == [1] * HOSTS
    assert len(box.json("maintain", "transactions")) == HOSTS
    box.ysb("maintain", "verify")


def test_one_of_many_rival_drafts_wins_whole(box):
    drafts = [box.draft(f"echo {n} | tee a b c d") for n in range(HOSTS)]
    assert outcomes(box, [box.start("commit", each, "--json") for each in drafts]) == ["conflict"] * 5 + [
        "done"
    ]
    assert len({box.read(name) for name in "abcd"}) == 1


def test_one_draft_is_committed_once(box):
    draft = box.draft("echo 1 > a")
    assert (
        outcomes(box, [box.start("commit", draft, "--json") for _ in range(HOSTS)])
        == ["done"] + ["no-draft"] * 5
    )
    assert box.states() == ["committed"]


def test_undos_at_once_take_one_transaction_each(box):
    for number in range(HOSTS):
        box.transact(f"echo {number} > a")
    assert outcomes(box, [box.start("undo", "--json") for _ in range(HOSTS)]) == ["done"] * HOSTS
    assert box.tree() == {}


def test_a_live_commit_is_not_taken_for_an_interrupted_one(box):
    first, second = draft_of_updates(box), box.draft("echo 1 > other")
    with stopped_at(box, SWAP, HALF_WAY, "commit", first) as committing:
        others = [
            box.start(*line.split()) for line in (f"commit {second}", "maintain recover", "maintain cleanup")
        ]
        box.draft("echo runs do not wait > a")
        assert "other" not in box.tree()
    for process in committing, *others:
        box.finish(process)
    assert (swapped(box), box.states()) == (FILES, ["committed"] * 2)


def test_a_reader_never_sees_a_file_missing_or_partial(box):
    box.write({"a": "o" * 100_000})
    box.draft("tr o n < a > t; mv t a")
    seen = set()
    for step in ["commit"] + ["undo", "redo"] * 5:
        process = box.start(step)
        while process.poll() is None:
            seen.add(box.read("a"))
        box.finish(process)
        seen.add(box.read("a"))
    assert seen == {"o" * 100_000, "n" * 100_000}
