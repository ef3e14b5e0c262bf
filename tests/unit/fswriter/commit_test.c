#include "common/os/stream.h"
#include "tests/unit/fswriter/rig.h"

#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

RIG_SUITE(commit);

#define OLD "dir/ dir/a=1 edit=1 file=1 gone/ gone/a=1 link>edit"
#define CHANGES "dir=2 -dir/a edit=2 file/ file/a=2 -gone -gone/a link>new new/ new/deep/ new/deep/a=2"
#define NEW "dir=2 edit=2 file/ file/a=2 link>new new/ new/deep/ new/deep/a=2"

static void there_and_back(void)
{
    rig_apply(OLD);
    const char *id = rig_apply(CHANGES);
    cr_expect(outcome.state == STATE_COMMITTED && outcome.changes == 11 && !outcome.audit_failed);
    ASSERT_FAILS(SB_NO_DRAFT, rig_commit());
    for (int round = 0; round < 2; round++) {
        EXPECT_TREE(NEW);
        ASSERT_OK(rig_undo(""));
        ASSERT_OK(rig_undo(id));
        EXPECT_TREE(OLD);
        ASSERT_OK(rig_redo(""));
    }
    cr_expect(rig_history().count == 2 && rig_stores() == 2);
    ASSERT_OK(rig_ask(request_verify, NULL));
    cr_expect_eq(findings, 0);
}

Test(commit, every_kind_of_change_goes_there_and_back)
{
    there_and_back();
}

Test(commit, so_it_does_with_the_state_root_on_another_file_system)
{
    rig_use_distant_state();
    there_and_back();
}

Test(commit, names_every_conflict_and_changes_nothing)
{
    rig_apply("chmod=1 deleted=1 edited=1 full/ parent/ replaced=1 safe=1");
    rig_draft("chmod=2 created=2 deleted=2 -edited -full parent/a=2 replaced=2 safe=2");
    fixture_write("w/created", "3");
    fixture_write("w/edited", "33");
    fixture_write("w/full/a", "3");
    fixture_write("saved", "1");
    cr_assert(chmod("w/chmod", 0400) == 0 && unlink("w/deleted") == 0 && rename("saved", "w/replaced") == 0 &&
              rename("w/parent", "aside") == 0);
    fixture_mkdir("w/parent");
    const char *before = rig_tree();
    EXPECT_NAMING(SB_CONFLICT, "chmod created deleted edited full parent/a replaced", rig_commit());
    EXPECT_TREE(before);
    cr_expect_eq(rig_history().count, 1);
}

Test(commit, an_edit_that_hides_its_time_still_conflicts)
{
    rig_apply("a=1");
    rig_draft("a=2");
    os_status before = fixture_status("w/a");
    while (fixture_status("w/a").ctime == before.ctime)
        fixture_write("w/a", "3");
    ASSERT_OK(os_set_time_at(writer.site.workspace, "a", before.mtime));
    EXPECT_NAMING(SB_CONFLICT, "a", rig_commit());
}

Test(commit, a_file_conflicts_for_as_long_as_it_is_open_for_writing)
{
    rig_apply("a=1");
    rig_draft("a=2");
    os_handle file = open("w/a", O_WRONLY);
    EXPECT_NAMING(SB_CONFLICT, "a", rig_commit());
    os_close(&file);
    fixture_write("w/other", "3");
    ASSERT_OK(rig_commit());
    EXPECT_TREE("a=2 other=3");
}

Test(commit, judges_paths_again_whatever_the_draft_says)
{
    fixture_write("w/.env", "1");
    rig_draft("-.env a=2");
    EXPECT_NAMING(SB_HIDDEN, ".env", rig_commit_as((sb_commit_draft){.allow_held = true}));
    rig_draft(".envrc=2 a=2");
    EXPECT_NAMING(SB_HELD, ".envrc", rig_commit());
    sb_bytes policy = bytes_of("{\"filesystem\": {\"denyWrite\": [\"a\"]}}");
    EXPECT_NAMING(SB_DENIED, "a",
                  rig_commit_as((sb_commit_draft){.allow_held = true, .policy.json = policy}));
    ASSERT_FAILS(SB_STALE_APPROVAL, rig_commit_as((sb_commit_draft){.revision = "02", .allow_held = true}));
    EXPECT_TREE(".env=1");
    ASSERT_OK(rig_commit_as((sb_commit_draft){.revision = "01", .allow_held = true}));
    EXPECT_TREE(".env=1 .envrc=2 a=2");
}

Test(commit, read_only_directories_stay_so)
{
    rig_apply("d/ d/a=1");
    cr_assert(chmod("w/d", 0555) == 0 && chmod("w", 0555) == 0);
    rig_apply("b=2 d/a=2");
    EXPECT_TREE("b=2 d/ d/a=2");
    ASSERT_OK(rig_undo(""));
    EXPECT_TREE("d/ d/a=1");
    cr_expect(fixture_status("w").mode == 0555 && fixture_status("w/d").mode == 0555);
}

Test(commit, another_name_keeps_the_old_content_and_cannot_spoil_the_undo_copy)
{
    rig_apply("a=1");
    cr_assert_eq(link("w/a", "w/b"), 0);
    rig_apply("a=2");
    EXPECT_TREE("a=2 b=1");
    fixture_write("w/b", "3");
    ASSERT_OK(rig_undo(""));
    EXPECT_TREE("a=1 b=3");
}

Test(commit, another_name_of_an_unreadable_file_keeps_its_mode)
{
    rig_apply("a=1");
    cr_assert(link("w/a", "w/b") == 0 && chmod("w/a", 0200) == 0);
    rig_apply("-a");
    cr_expect_eq(fixture_status("w/b").mode, 0200);
}

static sb_error edit_after_the_check(sb_transaction *record)
{
    OS_SCOPED os_handle file = OS_NONE;
    if (record->step != STEP_BEGUN)
        return SB_OK;
    SB_TRY(os_open_output("w/z", &file));
    return os_send(file, bytes_of("late"));
}

Test(commit, a_late_edit_takes_back_the_swaps_before_it)
{
    rig_apply(OLD " z=1");
    rig_draft(CHANGES " z=2");
    rig_restart_journal(edit_after_the_check);
    EXPECT_NAMING(SB_CONFLICT, "z", rig_commit());
    EXPECT_TREE(OLD " z=late");
    cr_expect(rig_history().items[0].info.state == STATE_ABORTED && rig_stores() == 1);
}

Test(commit, a_late_file_is_not_overwritten_and_the_draft_can_be_tried_again)
{
    rig_apply(OLD);
    rig_draft(CHANGES " z=2");
    rig_restart_journal(edit_after_the_check);
    EXPECT_NAMING(SB_CONFLICT, "z", rig_commit());
    EXPECT_TREE(OLD " z=late");
    cr_assert_eq(unlink("w/z"), 0);
    rig_restart_journal(NULL);
    ASSERT_OK(rig_commit());
    EXPECT_TREE(NEW " z=2");
}

Test(commit, undo_minds_the_bytes_and_not_the_inode)
{
    rig_apply("a=1");
    rig_apply("a=2");
    fixture_write("w/a", "3");
    EXPECT_NAMING(SB_CONFLICT, "a", rig_undo(""));
    fixture_write("saved", "2");
    cr_assert_eq(rename("saved", "w/a"), 0);
    ASSERT_OK(rig_undo(""));
    EXPECT_TREE("a=1");
}

Test(commit, undo_in_any_order_leaves_a_directory_that_is_in_use)
{
    const char *first = rig_apply("d/ d/a=1"), *second = rig_apply("d/b=2");
    ASSERT_OK(rig_undo(first));
    EXPECT_TREE("d/ d/b=2");
    ASSERT_OK(rig_redo(first));
    EXPECT_TREE("d/ d/a=1 d/b=2");
    ASSERT_OK(rig_undo(second));
    ASSERT_OK(rig_undo(first));
    EXPECT_TREE("");
}

Test(commit, undo_gives_a_deleted_file_its_old_time_and_a_reverted_one_the_present)
{
    rig_apply("deleted=1 reverted=1");
    int64_t began = fixture_status("w/reverted").mtime;
    ASSERT_OK(os_set_time_at(writer.site.workspace, "deleted", 0));
    ASSERT_OK(os_set_time_at(writer.site.workspace, "reverted", 0));
    rig_apply("-deleted reverted=2");
    ASSERT_OK(rig_undo(""));
    cr_expect_eq(fixture_status("w/deleted").mtime, 0);
    cr_expect_geq(fixture_status("w/reverted").mtime, began);
}

Test(commit, an_altered_undo_copy_is_reported_and_never_restored)
{
    rig_apply("a=1");
    rig_apply("a=2");
    fixture_write(rig_stored("0"), "3");
    ASSERT_OK(rig_ask(request_verify, NULL));
    cr_expect_eq(findings, 1);
    ASSERT_FAILS(SB_DAMAGED, rig_undo(""));
    EXPECT_TREE("a=2");
}
