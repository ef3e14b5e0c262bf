"""Git's objects, locks and index in drafts and transactions."""

import pytest
from support.repositories import FIRST_COMMIT, fsck, introduce, paths, subjects

COMMIT = "echo 1 >> d/f; git commit -qam second"
REFRESH = "touch -d '1 hour ago' d/f; cp .git/index ../index; git status -s; ! cmp -s .git/index ../index"


@pytest.fixture
def repository(box):
    introduce(box).shell(FIRST_COMMIT)
    return box


def objects(box):
    return set(box.shell("find .git/objects -type f ! -path '*/info/*'").split())


def test_undo_keeps_the_objects_and_redo_finds_them(either_box):
    box = introduce(either_box)
    box.shell(FIRST_COMMIT)
    box.transact(COMMIT)
    box.shell("git branch keep")
    stored = objects(box)
    for verb, expected in [("undo", ["first"]), ("redo", ["second", "first"])] * 2:
        box.ysb(verb)
        fsck(box)
        assert objects(box) == stored and subjects(box) == expected
    assert box.json("maintain", "verify")


def test_redo_refuses_once_the_objects_are_pruned(repository):
    repository.transact(COMMIT)
    repository.ysb("undo")
    repository.shell("git prune")
    assert all(path.startswith(".git/objects/") for path in repository.conflicts("redo"))


@pytest.mark.parametrize(
    "script",
    [
        "git gc -q --prune=now",
        "rm -rf .git/objects/*",
        "rm -rf .git/objects; ln -s /tmp .git/objects",
        "for o in .git/objects/??/*; do rm -f $o; echo junk > $o; done",
        "for o in .git/objects/??/*; do rm -f $o; mkdir $o; touch $o/x; done",
    ],
)
def test_a_commit_takes_no_object_away(repository, script):
    repository.shell("git repack -q; echo spare | git hash-object -w --stdin")
    stored = objects(repository)
    report = repository.report(f"{script}; touch new", "--commit")
    assert "object store" in report["notes"][0]
    assert objects(repository) >= stored
    fsck(repository)


def test_the_writer_keeps_objects_that_a_draft_would_remove(repository):
    repository.draft("rm -rf .git")
    stored = objects(repository)
    repository.commit("--only", ".git/objects/" + min(stored).split("/", 2)[2])
    assert objects(repository) == stored


def test_a_whole_repository_comes_and_goes_with_its_objects(box):
    introduce(box).run(FIRST_COMMIT, "--commit", "--allow-held")
    made = box.tree()
    box.ysb("undo")
    assert box.tree() == {}
    box.ysb("redo")
    box.run("rm -rf .git", "--commit", "--allow-held")
    assert not (box / ".git").exists()
    box.ysb("undo")
    assert box.tree() == made


def test_the_same_object_made_outside_is_no_conflict(repository):
    repository.draft(COMMIT)
    repository.shell("(seq 20; echo 1) | git hash-object -w --stdin")
    repository.commit()
    fsck(repository)


@pytest.mark.parametrize("lock", ["index.lock", "refs/heads/main.lock", "objects/maintenance.lock"])
def test_a_lock_of_gits_is_a_conflict(repository, lock):
    repository.draft(COMMIT)
    for verb in "commit", "undo":
        (repository / ".git" / lock).touch()
        assert repository.conflicts(verb) == [f".git/{lock}"]
        (repository / ".git" / lock).unlink()
        repository.ysb(verb)


def test_a_lock_does_not_stop_what_leaves_that_repository_alone(repository):
    repository.shell("git init -q inner; touch inner/.git/index.lock; touch Cargo.lock")
    repository.transact(COMMIT)
    repository.shell("touch .git/index.lock")
    repository.transact("echo 2 >> d/f")


def test_a_lock_that_a_run_leaves_is_not_committed(repository):
    report = repository.report("touch .git/index.lock Cargo.lock")
    assert paths(report) == {"Cargo.lock"} and ".git/index.lock" in report["notes"][0]


@pytest.mark.parametrize("version", [2, 4])
def test_a_refresh_inside_is_no_change(repository, version):
    repository.shell(f"git update-index --index-version {version}")
    script = (
        "cp .git/index /tmp/i; touch -d yesterday d/f; git update-index --refresh; ! cmp -s .git/index /tmp/i"
    )
    assert repository.report(script)["changes"] == []


@pytest.mark.parametrize("script", ["--assume-unchanged d/f", "--chmod=+x d/f", "--skip-worktree d/f"])
def test_a_flag_in_the_index_is_a_change(repository, script):
    assert paths(repository.report(f"git update-index {script}")) == {".git/index"}


@pytest.mark.parametrize("pause", ["", "sleep 0.5"])
def test_a_refresh_outside_is_no_conflict(repository, pause):
    with repository.paused(f"{pause}\necho 1 > new; git add new"):
        repository.shell(REFRESH)
    repository.shell(REFRESH.replace("1 hour", "2 hours"))
    repository.commit()
    repository.shell(REFRESH.replace("1 hour", "3 hours"))
    repository.ysb("undo")
    assert repository.shell("git ls-files") == "d/f\n"
    repository.shell(REFRESH.replace("1 hour", "4 hours"))
    repository.ysb("redo")
    assert repository.shell("git ls-files") == "d/f\nnew\n"


def test_what_the_person_stages_is_a_conflict(repository):
    with repository.paused("echo 1 > new; git add new"):
        repository.shell("echo 1 > mine; git add mine")
    assert repository.conflicts("commit") == [".git/index"]
    repository.ysb("discard")
    repository.draft("echo 1 > new; git add new")
    repository.shell("git rm -q --cached mine")
    assert repository.conflicts("commit") == [".git/index"]


def test_what_the_person_stages_beside_a_refresh_inside_stays(repository):
    with repository.paused("touch d/f; git update-index --refresh; touch new", ":", "--commit"):
        repository.shell("echo 1 > mine; git add mine")
    assert repository.shell("git ls-files") == "d/f\nmine\n"


def test_what_makes_git_run_or_read_something_later_is_held(repository):
    repository.shell(f"{COMMIT}; git config include.path ../shared.cfg")
    stop = "GIT_SEQUENCE_EDITOR='sed -i 1ibreak' git rebase -q -i HEAD~"
    assert paths(repository.report(stop), held=True) == set()
    script = f"{stop} -x true; echo / > .git/objects/info/alternates; touch shared.cfg"
    assert paths(repository.report(script), held=True) == {
        ".git/rebase-merge/git-rebase-todo",
        ".git/objects/info/alternates",
        "shared.cfg",
    }


@pytest.mark.parametrize("room", [1 << 23, 1 << 34])
def test_a_pack_that_git_touches_is_no_change_and_passes_no_limit(either_box, room):
    box = introduce(either_box)
    box.shell(f"head -c 300000 /dev/urandom > big; {FIRST_COMMIT}; git gc -q")
    box.set_policy({"limits": {"fileBytes": 100000, "draftBytes": room}})
    assert box.report("git hash-object -w big; sleep 1")["changes"] == []
    report = box.report("cp big .git/objects/pack/pack-new.pack", code=125)
    assert "fileBytes" in report["denials"][0]["message"]


@pytest.mark.parametrize("part", [".git/refs", ".git/index"])
def test_a_part_of_gits_files_brings_the_objects(repository, part):
    repository.draft(COMMIT)
    repository.refused("usage", "commit", "--except", ".git/objects", code=2)
    repository.commit("--only", part)
    fsck(repository)


@pytest.mark.parametrize("packer", ["git pack-refs --all", "git gc -q"])
def test_undo_after_the_ref_was_packed(repository, packer):
    repository.transact(COMMIT)
    repository.shell(packer)
    repository.ysb("undo")
    fsck(repository)
    assert subjects(repository) == ["first"] and repository.shell("git status -s") == ""


def test_a_packed_ref_counts_only_with_the_same_value(repository):
    branch = repository.shell(
        "git config core.logAllRefUpdates false; rm -r .git/logs; git symbolic-ref HEAD"
    ).strip()
    repository.transact(COMMIT)
    second = repository.shell("git rev-parse HEAD").strip()
    for value in "HEAD~", second:
        repository.shell(f"git update-ref {branch} {value}; git pack-refs --all")
        if value != second:
            assert repository.conflicts("undo") == [f".git/{branch}"]
    for verb, expected in ("undo", ["first"]), ("redo", ["second", "first"]), ("undo", ["first"]):
        repository.ysb(verb)
        assert subjects(repository) == expected
    repository.shell("git pack-refs --all --no-prune")
    assert repository.conflicts("redo") == [f".git/{branch}"]


def test_a_new_ref_that_was_packed_is_refused_with_a_remedy_that_works(repository):
    repository.transact(f"git checkout -qb topic; {COMMIT}")
    repository.shell("git pack-refs --all")
    error = repository.refused("conflict", "undo")
    assert "git has packed 1 ref" in error["message"] and error["paths"] == [".git/refs/heads/topic"]
    repository.shell("id=$(git rev-parse topic); echo $id > .git/refs/heads/topic")
    repository.ysb("undo")
    repository.shell("git branch -qD topic")
    fsck(repository)
    assert subjects(repository) == ["first"] and repository.shell("git status -s") == ""


def test_a_reflog_that_has_expired_is_left_alone(repository):
    repository.transact(COMMIT)
    repository.shell("git reflog expire --expire=now --all")
    for verb, expected in ("undo", ["first"]), ("redo", ["second", "first"]):
        repository.ysb(verb)
        assert subjects(repository) == expected and repository.read(".git/logs/HEAD") == ""
