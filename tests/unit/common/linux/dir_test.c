#include "common/os/dir.h"

#include "common/os/system.h"
#include "tests/unit/support/fixture.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

FIXTURE_SUITE(os_dir);

static SB_RESULT open_below(const char *root, const char *path)
{
    OS_SCOPED os_dir opened = OS_NONE;
    return os_open_beneath(fixture_open(root), path, &opened);
}

Test(os_dir, opening_beneath_follows_no_link_and_never_leaves)
{
    fixture_mkdir("root/a/b");
    fixture_mkdir("outside");
    fixture_write("root/file", "");
    cr_assert_eq(symlink("a", "root/link"), 0);
    ASSERT_OK(open_below("root", "a/b"));
    ASSERT_OK(open_below("root", ""));
    ASSERT_FAILS(SB_NOT_FOUND, open_below("root", "link"));
    ASSERT_FAILS(SB_NOT_FOUND, open_below("root", "link/b"));
    ASSERT_FAILS(SB_NOT_FOUND, open_below("root", "file"));
    cr_expect_not_null(open_below("root", "../outside"));
    cr_expect_not_null(open_below("root", fixture_absolute("outside")));
    cr_expect_not_null(open_below("root", fixture_repeat("x", 10000)));
}

Test(os_dir, a_failure_carries_its_call)
{
    fixture_mkdir("taken");
    sb_error error = ASSERT_FAILS(SB_EXISTS, os_make_dir(fixture_dir, "taken"));
    cr_expect_str_eq(error->operation, "create");
    cr_expect_str_eq(error->path, "taken");
    cr_expect_eq(error->native, EEXIST);
}

Test(os_dir, a_listing_is_complete_sorted_and_repeatable)
{
    for (int i = 0; i < 300; i++)
        fixture_write(arena_format(&fixture_arena, "%s%d", fixture_repeat("n", 200), i), "");
    cr_assert(mkdir("a", 0700) == 0 && symlink("a", "b") == 0 && mkfifo("\xff", 0600) == 0);
    for (int round = 0; round < 2; round++) {
        os_entries list;
        ASSERT_OK(os_list(&fixture_arena, fixture_dir, &list));
        cr_assert_eq(list.count, 303);
        cr_expect(list.items[0].kind == OS_DIRECTORY && list.items[1].kind == OS_SYMLINK);
        cr_expect(list.items[2].kind == OS_FILE && list.items[302].kind == OS_SPECIAL);
        for (size_t i = 1; i < list.count; i++)
            cr_assert_lt(strcmp(list.items[i - 1].name, list.items[i].name), 0);
    }
}

Test(os_dir, nothing_replaces_a_taken_name)
{
    fixture_write("new", "new");
    fixture_write("taken", "old");
    ASSERT_FAILS(SB_EXISTS, os_publish_no_replace(fixture_dir, "new", fixture_dir, "taken"));
    ASSERT_FAILS(SB_EXISTS, os_add_name(fixture_dir, "new", fixture_dir, "taken"));
    ASSERT_FAILS(SB_EXISTS, os_make_link(fixture_dir, "taken", "new"));
    cr_expect_str_eq(fixture_read("taken"), "old");
    ASSERT_OK(os_publish_no_replace(fixture_dir, "new", fixture_dir, "free"));
    cr_expect_str_eq(fixture_read("free"), "new");
}

Test(os_dir, an_exchange_swaps_any_two_kinds_and_needs_both)
{
    fixture_write("a", "file");
    fixture_write("b/inner", "inner");
    ASSERT_OK(os_exchange(fixture_dir, "a", fixture_dir, "b"));
    cr_expect_str_eq(fixture_read("a/inner"), "inner");
    cr_expect_str_eq(fixture_read("b"), "file");
    ASSERT_FAILS(SB_NOT_FOUND, os_exchange(fixture_dir, "a", fixture_dir, "missing"));
}

Test(os_dir, only_an_empty_directory_is_removed)
{
    fixture_write("a/file", "");
    ASSERT_FAILS(SB_EXISTS, os_remove(fixture_dir, "a", OS_DIRECTORY));
    ASSERT_OK(os_remove(fixture_open("a"), "file", OS_FILE));
    ASSERT_OK(os_remove(fixture_dir, "a", OS_DIRECTORY));
    ASSERT_OK(os_remove(fixture_dir, "a", OS_DIRECTORY));
    cr_expect_eq(fixture_status("a").kind, OS_ABSENT);
}

Test(os_dir, modes_and_times_never_pass_through_a_link)
{
    const char *target;
    fixture_write("file", "");
    os_status before = fixture_status("file");
    ASSERT_OK(os_make_link(fixture_dir, "link", "file"));
    ASSERT_OK(os_set_time_at(fixture_dir, "link", 5 * SB_SECOND));
    cr_expect_not_null(os_set_mode_at(fixture_dir, "link", 0777));
    cr_expect_eq(fixture_status("link").mtime, 5 * SB_SECOND);
    cr_expect(fixture_status("file").mtime == before.mtime && fixture_status("file").mode == before.mode);
    ASSERT_OK(os_read_link(&fixture_arena, fixture_dir, "link", &target));
    cr_expect_str_eq(target, "file");
    ASSERT_FAILS(SB_NOT_FOUND, os_read_link(&fixture_arena, fixture_dir, "file", &target));
}

Test(os_dir, a_time_before_1970_keeps_its_nanoseconds)
{
    fixture_write("file", "");
    ASSERT_OK(os_set_time_at(fixture_dir, "file", -SB_DAY - 1));
    cr_expect_eq(fixture_status("file").mtime, -SB_DAY - 1);
}
