#include "common/store/tree.h"

#include "tests/unit/support/fixture.h"

#include <stdio.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

FIXTURE_SUITE(tree);

enum { DEEP = 5000 };

static void dig(dir_trail *trail, size_t depth)
{
    while (depth--) {
        ASSERT_OK(os_make_dir(trail_top(trail), "d"));
        ASSERT_OK(trail_enter(trail, "d"));
    }
}

Test(tree, any_depth_is_walked_opened_and_removed_with_few_handles)
{
    size_t before = fixture_open_handles();
    cr_assert_eq(setrlimit(RLIMIT_NOFILE, &(struct rlimit){before + 64, before + 64}), 0);
    SCOPED_TRAIL trail = {.root = fixture_dir};
    dig(&trail, DEEP);
    ASSERT_OK(os_make_link(trail_top(&trail), "bottom", "anywhere"));
    for (size_t i = 0; i < DEEP; i++)
        ASSERT_OK(trail_leave(&trail));
    cr_expect_eq(trail_top(&trail), fixture_dir);

    parent_cursor cursor = cursor_at(fixture_dir);
    os_dir parent;
    os_status status;
    ASSERT_OK(cursor_status(&cursor, arena_format(&fixture_arena, "%sbottom", fixture_repeat("d/", DEEP)),
                            &parent, &status));
    cr_expect_eq(status.kind, OS_SYMLINK);
    cursor_release(&cursor);

    ASSERT_OK(tree_remove(fixture_dir, "d"));
    cr_expect_eq(fixture_status("d").kind, OS_ABSENT);
    cr_expect_eq(fixture_open_handles(), before);
}

Test(tree, the_way_up_notices_a_moved_directory)
{
    SCOPED_TRAIL trail = {.root = fixture_dir};
    dig(&trail, 100);
    cr_assert_eq(rename("d/d/d", "elsewhere"), 0);
    for (int depth = 100; depth > 3; depth--)
        ASSERT_OK(trail_leave(&trail));
    ASSERT_FAILS(SB_BUSY, trail_leave(&trail));
}

Test(tree, a_refused_step_leaves_the_trail_where_it_was)
{
    SCOPED_TRAIL trail = {.root = fixture_dir};
    dig(&trail, 40);
    os_dir top = trail_top(&trail);
    ASSERT_OK(os_make_link(top, "link", "."));
    ASSERT_FAILS(SB_NOT_FOUND, trail_enter(&trail, "link"));
    cr_expect_eq(trail_top(&trail), top);
    for (int depth = 40; depth > 0; depth--)
        ASSERT_OK(trail_leave(&trail));
}

static os_kind kind_at(parent_cursor *cursor, const char *path)
{
    os_dir parent;
    os_status status;
    ASSERT_OK(cursor_status(cursor, path, &parent, &status));
    return status.kind;
}

Test(tree, a_cursor_takes_a_missing_or_linked_parent_as_absence)
{
    SCOPED_CURSOR cursor = cursor_at(fixture_dir);
    fixture_write("a/file", "");
    cr_assert_eq(symlink("a", "link"), 0);
    cr_expect_eq(kind_at(&cursor, "a/file"), OS_FILE);
    cr_expect_eq(kind_at(&cursor, "b/file"), OS_ABSENT);
    cr_expect_eq(kind_at(&cursor, "link/file"), OS_ABSENT);
    cr_expect_eq(kind_at(&cursor, "a/file/below"), OS_ABSENT);
    cr_expect_eq(kind_at(&cursor, "link"), OS_SYMLINK);
    cr_expect_eq(kind_at(&cursor, ""), OS_DIRECTORY);
    cr_expect_eq(kind_at(&cursor, "a/file"), OS_FILE);
}

Test(tree, a_cursor_keeps_its_parent_until_released)
{
    SCOPED_CURSOR cursor = cursor_at(fixture_dir);
    fixture_write("a/file", "");
    cr_expect_eq(kind_at(&cursor, "a/file"), OS_FILE);
    cr_assert_eq(rename("a", "b"), 0);
    cr_expect_eq(kind_at(&cursor, "a/file"), OS_FILE);
    cursor_release(&cursor);
    cr_expect_eq(kind_at(&cursor, "a/file"), OS_ABSENT);
}

Test(tree, removal_ignores_modes_and_follows_no_link)
{
    fixture_drop_root();
    fixture_write("kept/file", "kept");
    fixture_write("doomed/closed/read-only/file", "");
    cr_assert(symlink("../kept", "doomed/link") == 0 && symlink("kept", "link") == 0);
    cr_assert_eq(mkfifo("doomed/fifo", 0600), 0);
    cr_assert(chmod("doomed/closed/read-only", 0500) == 0 && chmod("doomed/closed", 0) == 0);
    ASSERT_OK(tree_remove(fixture_dir, "doomed"));
    ASSERT_OK(tree_remove(fixture_dir, "link"));
    ASSERT_OK(tree_remove(fixture_dir, "missing"));
    cr_expect(fixture_status("doomed").kind == OS_ABSENT && fixture_status("link").kind == OS_ABSENT);
    cr_expect_str_eq(fixture_read("kept/file"), "kept");
}
