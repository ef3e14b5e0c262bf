#include "common/base/text.h"
#include "common/paths/path.h"
#include "tests/launch/windows/rig.h"

RIG_SUITE(lease);

static size_t checked;

static void assert_on_record(const char *what)
{
    // Access lists in the state root go with their files.
    bool is_drive = text_equal(fake.calls.items[fake.calls.count - 1], "DefineDosDevice");
    if (!is_drive && path_below(rig.site.state_path, what))
        return;
    recorded_items items = {0};
    ASSERT_OK(lease_read(&fixture_arena, rig.launch.confinement.lease.writer.file, &items));
    bool found = false;
    SB_EACH(each, items)
        found |= text_equal(each->item.name, what) || text_equal(each->item.path, what);
    cr_assert(found, "%s was made before it was written down", what);
    checked++;
}

static sb_error count(void *counter, const char *run_id)
{
    cr_assert_str_eq(run_id, RIG_RUN);
    ++*(size_t *)counter;
    return SB_OK;
}

static size_t sweep(bool dry_run)
{
    size_t found = 0;
    ASSERT_OK(leases_sweep(rig.site.state, dry_run, count, &found));
    return found;
}

Test(lease, has_each_thing_before_it_is_made)
{
    fake.before_making = assert_on_record;
    ASSERT_OK(rig_start());
    cr_assert_geq(checked, 4, "a profile, a grant and two drives");
    ASSERT_OK(rig_stop());
}

Test(lease, is_undone_only_once_its_launcher_is_dead)
{
    ASSERT_OK(rig_start());
    cr_assert_eq(sweep(false), 0);
    rig_kill();
    cr_assert_eq(sweep(true), 1);
    cr_assert(fake.profiles.count == 1 && fake.drives.count == 2 && rig_allowed("sdk", true));
    cr_assert_eq(sweep(false), 1);
    rig_assert_nothing_is_left();
}

Test(lease, of_a_dead_run_is_undone_by_the_next)
{
    ASSERT_OK(rig_start());
    rig_kill();
    rig.plan.run_id = "22222222-2222-3333-4444-555555555555";
    ASSERT_OK(rig_start());
    cr_assert(fake.profiles.count == 1 && fake.drives.count == 2);
    ASSERT_OK(rig_stop());
    rig_assert_nothing_is_left();
}

Test(lease, leaves_a_letter_that_someone_else_has_taken)
{
    ASSERT_OK(rig_start());
    rig_kill();
    fake.drives.items[0].value = arena_format(&fixture_arena, "%s and more", fake.drives.items[0].value);
    cr_assert_eq(sweep(false), 1);
    cr_assert_eq(fake.drives.count, 1);
}

Test(lease, that_is_stuck_does_not_take_a_later_runs_drive)
{
    fake.failing_always = "DeleteAppContainerProfile";
    ASSERT_OK(rig_start());
    ASSERT_OK(rig_stop());
    cr_assert(rig.result.notes.count == 1 && strstr(rig.result.notes.items[0], "cleanup"));
    rig.plan.run_id = "22222222-2222-3333-4444-555555555555";
    ASSERT_OK(rig_start());
    fake.failing_always = NULL;
    cr_assert_eq(sweep(false), 1);
    cr_assert(fake.drives.count == 2 && fake.profiles.count == 1);
    ASSERT_OK(rig_stop());
}

Test(lease, with_a_torn_end_is_undone_as_far_as_it_goes)
{
    ASSERT_OK(rig_start());
    record_writer *writer = &rig.launch.confinement.lease.writer;
    ASSERT_OK(os_write_at(writer->file, writer->offset, LITERAL_BYTES("\0\0\0\x40half a record")));
    rig_kill();
    cr_assert_eq(sweep(false), 1);
    rig_assert_nothing_is_left();
}
