#include "common/os/volume.h"

#include "tests/unit/support/fixture.h"

FIXTURE_SUITE(os_volume);

static sb_bytes identity_of_a_passing_directory(void)
{
    OS_SCOPED os_dir dir = OS_NONE;
    sb_bytes identity;
    fixture_mkdir("a");
    ASSERT_OK(os_open_root("a", &dir));
    ASSERT_OK(os_identity(&fixture_arena, dir, &identity));
    ASSERT_OK(os_remove(fixture_dir, "a", OS_DIRECTORY));
    return identity;
}

Test(os_volume, a_reused_inode_number_is_another_identity)
{
    sb_bytes first = identity_of_a_passing_directory();
    cr_expect_not(bytes_equal(first, identity_of_a_passing_directory()));
}

Test(os_volume, another_file_system_shares_nothing)
{
    fixture_mkdir("a");
    cr_expect(os_same_mount(fixture_dir, fixture_open("a")));
    cr_expect_not(os_same_mount(fixture_dir, fixture_open("/proc")));
    cr_expect_not(os_same_clock(fixture_dir, fixture_open("/proc")));
    cr_expect_not(os_is_durable(fixture_open("/proc")));
}

Test(os_volume, a_stamp_divides_earlier_edits_from_later_ones)
{
    OS_SCOPED os_file stamp = OS_NONE;
    ASSERT_OK(os_create_file(fixture_dir, "stamp", &stamp));
    for (int round = 0; round < 50; round++) {
        int64_t after, now;
        fixture_write("earlier", "x");
        ASSERT_OK(os_stamp(stamp, 0, &after));
        ASSERT_OK(os_stamp(stamp, after, &now));
        fixture_write("later", "x");
        cr_assert_lt(fixture_status("earlier").ctime, now);
        cr_assert_geq(fixture_status("later").ctime, now);
    }
}
