#include "fswriter/plan.h"
#include "tests/unit/fswriter/rig.h"

#include <stdio.h>
#include <unistd.h>

RIG_SUITE(rollback);

#define OLD "deleted=1 updated=1"
#define CHANGES "created=2 -deleted dir/ updated=2"
#define NEW "created=2 dir/ updated=2"

// The slots of those changes.
#define CREATED "0"
#define DELETED "1"
#define UPDATED "3"

static unsigned fatal_step;

static sb_error refuse_one_step(sb_transaction *record)
{
    return record->step == fatal_step ? error_new(SB_IO, "refused") : SB_OK;
}

// Whatever follows is lost too, as it would be with a writer that was killed.
static sb_error refuse_from_step(sb_transaction *record)
{
    static bool dead;
    dead |= record->step == fatal_step;
    return dead ? error_new(SB_IO, "refused") : SB_OK;
}

static void refuse(unsigned step, rig_hook hook)
{
    fatal_step = step;
    rig_restart_journal(hook);
}

static void prepare(void)
{
    fixture_write("w/deleted", "1");
    fixture_write("w/updated", "1");
    rig_draft(CHANGES);
}

// Leaves every swap done, and BEGIN as the last record.
static void interrupt(void)
{
    prepare();
    refuse(STEP_COMMITTED, refuse_from_step);
    ASSERT_FAILS_SAYING(SB_RECOVERY_REQUIRED, "unknown", rig_commit());
    rig_restart_journal(NULL);
    EXPECT_TREE(NEW);
}

static void expect_recovery(const char *expected)
{
    ASSERT_OK(rig_recover(false));
    EXPECT_TREE(expected);
    cr_expect(rig_history().items[0].info.state == STATE_ABORTED && rig_stores() == 0);
}

Test(rollback, a_step_that_cannot_be_recorded_leaves_all_as_it_was)
{
    prepare();
    const unsigned steps[] = {STEP_PREPARING, STEP_BEGUN, STEP_COMMITTED};
    for (size_t i = 0; i < SB_COUNT(steps); i++) {
        refuse(steps[i], refuse_one_step);
        ASSERT_FAILS(SB_IO, rig_commit());
        EXPECT_TREE(OLD);
        cr_expect_eq(rig_stores(), 0);
    }
    refuse(STEP_SETTLED, refuse_one_step);
    ASSERT_OK(rig_commit());
    rig_restart_journal(NULL);
    ASSERT_OK(rig_recover(false));
    EXPECT_TREE(NEW);
    cr_expect_eq(rig_history().items[0].step, STEP_SETTLED);
}

Test(rollback, puts_the_very_inodes_back)
{
    interrupt();
    cr_expect_eq(rig_history().items[0].info.state, STATE_RECOVERY_REQUIRED);
    uint64_t inode = fixture_status(rig_stored(UPDATED)).inode;
    expect_recovery(OLD);
    cr_expect_eq(fixture_status("w/updated").inode, inode);
}

Test(rollback, the_next_commit_does_it_first)
{
    interrupt();
    ASSERT_OK(rig_commit());
    EXPECT_TREE(NEW);
    cr_expect_eq(outcome.notes.count, 1);
}

Test(rollback, with_slots_in_the_workspace_it_leaves_none)
{
    rig_use_distant_state();
    prepare();
    refuse(STEP_COMMITTED, refuse_from_step);
    ASSERT_FAILS(SB_RECOVERY_REQUIRED, rig_commit());
    rig_restart_journal(NULL);
    expect_recovery(OLD);
}

Test(rollback, it_can_be_repeated)
{
    interrupt();
    refuse(STEP_ABORTED, refuse_from_step);
    ASSERT_FAILS(SB_IO, rig_recover(false));
    EXPECT_TREE(OLD);
    rig_restart_journal(NULL);
    expect_recovery(OLD);
}

Test(rollback, a_moved_file_may_be_under_both_of_its_names)
{
    interrupt();
    cr_assert(link("w/created", rig_stored(CREATED)) == 0 && link(rig_stored(DELETED), "w/deleted") == 0);
    expect_recovery(OLD);
    cr_expect_eq(fixture_status("w/deleted").links, 1);
}

Test(rollback, a_swap_that_never_happened_and_a_new_directory_in_use_are_no_obstacle)
{
    interrupt();
    fixture_write("w/dir/mine", "3");
    cr_assert_eq(rename("w/created", rig_stored(CREATED)), 0);
    expect_recovery("deleted=1 dir/ dir/mine=3 updated=1");
}

Test(rollback, later_work_blocks_it_until_that_is_moved_away)
{
    interrupt();
    fixture_write("w/deleted", "3");
    fixture_write("w/updated", "3");
    EXPECT_NAMING(SB_RECOVERY_REQUIRED, "deleted updated", rig_recover(false));
    EXPECT_TREE("deleted=3 updated=3");
    ASSERT_FAILS_SAYING(SB_RECOVERY_REQUIRED, rig_stored(UPDATED), rig_commit());
    cr_assert(unlink("w/deleted") == 0 && unlink("w/updated") == 0);
    expect_recovery(OLD);
}

Test(rollback, keeping_the_current_version_keeps_the_earlier_one_too)
{
    interrupt();
    fixture_write("saved", "3");
    cr_assert_eq(rename("saved", "w/updated"), 0);
    fixture_write("w/created", "3");
    EXPECT_NAMING(SB_RECOVERY_REQUIRED, "created updated", rig_recover(false));
    ASSERT_OK(rig_recover(true));
    EXPECT_TREE("created=3 deleted=1 updated=3");
    cr_expect_str_eq(fixture_read(rig_stored(UPDATED)), "1");
    rig_apply("updated=4");
}

Test(rollback, a_new_version_stays_when_the_old_one_is_lost)
{
    interrupt();
    cr_assert_eq(unlink(rig_stored(UPDATED)), 0);
    ASSERT_FAILS_SAYING(SB_RECOVERY_REQUIRED, "no other version", rig_recover(false));
    EXPECT_TREE("deleted=1 updated=2");
}

Test(rollback, a_staged_file_that_someone_wrote_to_is_not_removed)
{
    interrupt();
    cr_assert_eq(rename("w/created", rig_stored(CREATED)), 0);
    fixture_write(rig_stored(CREATED), "33");
    EXPECT_NAMING(SB_RECOVERY_REQUIRED, "created", rig_recover(false));
    ASSERT_OK(rig_recover(true));
    cr_expect_str_eq(fixture_read(rig_stored(CREATED)), "33");
}

Test(rollback, a_damaged_plan_is_refused_and_nothing_moves)
{
    interrupt();
    cr_assert_eq(truncate(rig_stored(PLAN_NAME), 100), 0);
    ASSERT_FAILS_SAYING(SB_RECOVERY_REQUIRED, "damaged", rig_recover(true));
    EXPECT_TREE(NEW);
    cr_expect_str_eq(fixture_read(rig_stored(DELETED)), "1");
}

Test(rollback, an_interrupted_undo_is_still_committed_and_can_be_undone)
{
    prepare();
    ASSERT_OK(rig_commit());
    refuse(STEP_COMMITTED, refuse_from_step);
    ASSERT_FAILS(SB_RECOVERY_REQUIRED, rig_undo(""));
    rig_restart_journal(NULL);
    ASSERT_OK(rig_recover(false));
    cr_expect_eq(outcome.state, STATE_COMMITTED);
    EXPECT_TREE(NEW);
    ASSERT_OK(rig_undo(""));
    EXPECT_TREE(OLD);
}

Test(rollback, an_undo_after_a_crash_goes_no_further_back)
{
    rig_apply("a=0");
    prepare();
    refuse(STEP_COMMITTED, refuse_from_step);
    ASSERT_FAILS(SB_RECOVERY_REQUIRED, rig_commit());
    rig_restart_journal(NULL);
    ASSERT_OK(rig_undo(""));
    EXPECT_TREE("a=0 " OLD);
}
