#include "common/store/content.h"

#include "tests/unit/support/fixture.h"

#include <stdio.h>

FIXTURE_SUITE(content);

Test(content, loading_stops_at_the_limit)
{
    SB_SCOPED_BUFFER content = {0};
    buffer_add_text(&content, "left over");
    fixture_write("file", "12345");
    ASSERT_FAILS(SB_LIMIT, content_load(fixture_dir, "file", 4, &content));
    ASSERT_OK(content_load(fixture_dir, "file", 5, &content));
    cr_expect_str_eq(buffer_text(&content), "12345");
}

Test(content, replacing_leaves_no_temporary_file_even_when_it_fails)
{
    os_entries entries;
    fixture_mkdir("directory");
    ASSERT_OK(content_replace(fixture_dir, "cache", bytes_of("the first")));
    ASSERT_OK(content_replace(fixture_dir, "cache", bytes_of("second")));
    cr_expect_not_null(content_replace(fixture_dir, "directory", bytes_of("x")));
    cr_expect_str_eq(fixture_read("cache"), "second");
    ASSERT_OK(os_list(&fixture_arena, fixture_dir, &entries));
    cr_expect_eq(entries.count, 2);
}

static bool equal_after(size_t shared, const char *one, const char *other)
{
    bool equal;
    fixture_write("one", arena_format(&fixture_arena, "%s%s", fixture_repeat("x", shared), one));
    fixture_write("other", arena_format(&fixture_arena, "%s%s", fixture_repeat("x", shared), other));
    ASSERT_OK(content_equal(fixture_open("one"), fixture_open("other"), &equal));
    return equal;
}

Test(content, comparison_reaches_the_last_byte)
{
    const size_t sizes[] = {0, 32767, 32768, 70000};
    for (size_t i = 0; i < SB_COUNT(sizes); i++) {
        cr_expect(equal_after(sizes[i], "", "") && equal_after(sizes[i], "a", "a"));
        cr_expect_not(equal_after(sizes[i], "a", "b"));
        cr_expect_not(equal_after(sizes[i], "", "a") || equal_after(sizes[i], "a", ""));
    }
}

Test(content, a_rename_is_no_change_but_size_time_mode_and_identity_are)
{
    fixture_write("file", "x");
    os_status status = fixture_status("file");
    sb_file_state state = state_of(&status);
    cr_assert_eq(rename("file", "moved"), 0);
    status = fixture_status("moved");
    cr_expect(state_is_unchanged(&state, &status));
    os_status changed[] = {status, status, status, status, status, {OS_ABSENT}};
    changed[0].size++;
    changed[1].mtime++;
    changed[2].mode ^= 0100;
    changed[3].inode++;
    changed[4].birth++;
    for (size_t i = 0; i < SB_COUNT(changed); i++) {
        cr_expect_not(state_is_unchanged(&state, &changed[i]), "%zu", i);
        cr_expect_eq(state_is_same_inode(&state, &changed[i]), i < 3, "%zu", i);
    }
}
