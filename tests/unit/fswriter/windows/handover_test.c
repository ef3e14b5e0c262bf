// Each state in which the renames of a hand-over, forward or back, can be left.
#include "common/os/windows/native.h"
#include "tests/unit/fswriter/rig.h"
#include "tests/unit/support/windows/posix.h"

RIG_SUITE(handover);

#define SLOT "0"
#define ASIDE "0.aside"

static sb_error refuse_the_end(sb_transaction *record)
{
    static bool dead;
    dead |= record->step == STEP_COMMITTED;
    return dead ? error_new(SB_IO, "refused") : SB_OK;
}

static void move(const char *from, const char *to)
{
    cr_assert_eq(rename(from, to), 0, "cannot move %s", from);
}

// `a` has the new version and the slot the old, with no COMMIT.
static void swap_without_end(void)
{
    fixture_write("w/a", "old");
    rig_draft("a=new b=new");
    rig_restart_journal(refuse_the_end);
    ASSERT_FAILS(SB_RECOVERY_REQUIRED, rig_commit());
    rig_restart_journal(NULL);
    EXPECT_TREE("a=new b=new");
}

static void stop_in_the_gap(void)
{
    swap_without_end();
    move("w/a", rig_stored(ASIDE));
}

static void stop_in_the_rollbacks_gap(void)
{
    swap_without_end();
    move(rig_stored(SLOT), rig_stored(ASIDE));
    move("w/a", rig_stored(SLOT));
}

static void expect_the_old_version(void)
{
    ASSERT_OK(rig_recover(false));
    EXPECT_TREE("a=old");
    cr_expect_eq(rig_stores(), 0);
    ASSERT_OK(rig_commit());
    EXPECT_TREE("a=new b=new");
}

static void expect_both_versions_when_the_name_is_taken(void)
{
    fixture_write("w/a", "theirs");
    EXPECT_NAMING(SB_RECOVERY_REQUIRED, "a", rig_recover(false));
    EXPECT_TREE("a=theirs");
    cr_expect_str_eq(fixture_read(rig_stored(SLOT)), "old");
    move("w/a", "theirs");
    expect_the_old_version();
}

Test(handover, stopped_before_the_gap)
{
    stop_in_the_gap();
    move(rig_stored(SLOT), "w/a");
    expect_the_old_version();
}

Test(handover, stopped_in_the_gap)
{
    stop_in_the_gap();
    expect_the_old_version();
}

Test(handover, a_rollback_stopped_before_its_gap)
{
    swap_without_end();
    move(rig_stored(SLOT), rig_stored(ASIDE));
    expect_the_old_version();
}

Test(handover, a_rollback_stopped_in_its_gap)
{
    stop_in_the_rollbacks_gap();
    expect_the_old_version();
}

Test(handover, a_name_taken_in_the_gap_stays_theirs)
{
    stop_in_the_gap();
    expect_both_versions_when_the_name_is_taken();
}

Test(handover, a_name_taken_in_the_rollbacks_gap_stays_theirs)
{
    stop_in_the_rollbacks_gap();
    expect_both_versions_when_the_name_is_taken();
}

Test(handover, a_staged_file_that_someone_wrote_to_is_not_dropped)
{
    stop_in_the_rollbacks_gap();
    fixture_write(rig_stored(SLOT), "late work");
    fixture_write("w/a", "theirs");
    ASSERT_OK(rig_recover(true));
    cr_expect_str_eq(fixture_read(rig_stored(SLOT)), "late work");
    cr_expect_str_eq(fixture_read(rig_stored(ASIDE)), "old");
}

Test(handover, a_file_that_another_program_holds_is_a_conflict)
{
    const DWORD ways[][2] = {{GENERIC_WRITE, FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE},
                             {GENERIC_READ, FILE_SHARE_READ},
                             {GENERIC_READ, 0}};
    rig_apply("a=1 z=1");
    rig_draft("a=2 z=2");
    for (size_t i = 0; i < SB_COUNT(ways); i++) {
        HANDLE held = CreateFileW(L"w/z", ways[i][0], ways[i][1], NULL, OPEN_EXISTING, 0, NULL);
        EXPECT_NAMING(SB_CONFLICT, "z", rig_commit());
        windows_close(&held);
        EXPECT_TREE("a=1 z=1");
    }
    ASSERT_OK(rig_commit());
    EXPECT_TREE("a=2 z=2");
}

Test(handover, a_change_of_case_alone_goes_there_and_back)
{
    rig_apply("dir/ dir/a=1 name=1");
    rig_apply("DIR/ DIR/a=1 Name=1 -dir -dir/a -name");
    EXPECT_TREE("DIR/ DIR/a=1 Name=1");
    ASSERT_OK(rig_undo(""));
    EXPECT_TREE("dir/ dir/a=1 name=1");
}

Test(handover, a_new_name_that_differs_only_in_case_from_one_in_use_is_a_conflict)
{
    rig_draft("name=2");
    fixture_write("w/NAME", "1");
    EXPECT_NAMING(SB_CONFLICT, "name", rig_commit());
    EXPECT_TREE("NAME=1");
}
