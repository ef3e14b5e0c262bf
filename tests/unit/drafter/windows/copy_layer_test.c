#include "common/os/stream.h"
#include "launcher/draft/copy/index.h"
#include "tests/unit/support/fixture.h"
#include "tests/unit/support/windows/ntfs.h"

FIXTURE_SUITE(copy_layer);

// The drafter's own handle on the view, or a virus scanner's, outlasts the marking.
static copy_mark mark_while_open(copy_index *index)
{
    copy_mark mark;
    ntfs.record = 1;
    index->records = layer_what_is_recorded(fixture_dir);
    cr_assert_eq(index->records, LAYER_RECORDS_FILES);
    fixture_write("a", "1");
    ntfs_change_file();
    os_status status = fixture_status("a");
    ASSERT_OK(index_mark(index, fixture_dir, "a", &status, &mark));
    return mark;
}

Test(copy_layer, a_late_close_is_no_change)
{
    copy_index index = {0};
    copy_mark mark = mark_while_open(&index);
    ntfs_close_last_handle();
    cr_expect(index_holds(&index, fixture_dir, "a", mark));
    cr_expect(index_holds(&index, fixture_dir, "a", mark), "looking is a change");
}

Test(copy_layer, a_change_before_the_last_close_shows)
{
    copy_index index = {0};
    copy_mark mark = mark_while_open(&index);
    ntfs_change_file();
    cr_expect_not(index_holds(&index, fixture_dir, "a", mark));
}

Test(copy_layer, a_directory_with_a_stream_is_not_reused)
{
    OS_SCOPED os_file stream = OS_NONE;
    DWORD abilities;
    cr_assert(GetVolumeInformationW(NULL, NULL, 0, NULL, NULL, &abilities, NULL, 0));
    if (!(abilities & FILE_NAMED_STREAMS))
        cr_skip_test("Wine has no streams");
    fixture_mkdir("dir");
    ASSERT_OK(os_open_output("dir:kept", &stream));
    cr_expect_not(layer_can_reuse(fixture_dir, fixture_open("dir"), false));
}

static const sb_policy wide = {
    .draft_entries = UINT64_MAX, .draft_bytes = 4 * SB_GIB, .file_bytes = 8 * SB_GIB};

static bool measures_with(uint64_t free_mib, const sb_policy *policy, layer_gauge *gauge)
{
    ntfs.free_bytes = free_mib * SB_MIB;
    return layer_should_measure(fixture_dir, policy, gauge);
}

Test(copy_layer, a_run_is_measured_when_its_volume_fills_and_now_and_then)
{
    layer_gauge gauge = {0};
    cr_expect_not(measures_with(9000, &wide, &gauge));
    cr_expect_not(measures_with(8000, &wide, &gauge));
    cr_expect(measures_with(7900, &wide, &gauge));
    cr_expect_not(measures_with(20000, &wide, &gauge));
    cr_expect(measures_with(18900, &wide, &gauge), "room that others free hides growth");
    gauge.due = 1;
    cr_expect(measures_with(18900, &wide, &gauge));
    cr_expect_not(measures_with(18900, &wide, &gauge));
}

Test(copy_layer, under_a_low_limit_it_is_always_measured)
{
    sb_policy low[] = {wide, wide, wide};
    low[0].draft_entries = low[1].draft_bytes = low[2].file_bytes = 10000;
    for (size_t i = 0; i < SB_COUNT(low); i++)
        cr_expect(measures_with(9000, &low[i], &(layer_gauge){0}));
}
