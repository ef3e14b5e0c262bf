#include "common/paths/path.h"

#include "tests/unit/support/fixture.h"

FIXTURE_SUITE(path);

Test(path, a_valid_path_stays_inside_the_workspace)
{
    const char *valid[] = {"a", "a/b", "...", "..a", "a/.b", "a\\..\\b", "\xff\n", "a.ycode-sandbox-1"};
    const char *invalid[] = {"",
                             "/",
                             "/a",
                             "a/",
                             "a//b",
                             ".",
                             "./a",
                             "..",
                             "../a",
                             "a/..",
                             "a/../b",
                             "a/./b",
                             ".ycode-sandbox-1",
                             "a/.ycode-sandbox-/b"};
    for (size_t i = 0; i < SB_COUNT(valid); i++)
        cr_expect(path_is_valid(valid[i]), "%s", valid[i]);
    for (size_t i = 0; i < SB_COUNT(invalid); i++)
        cr_expect_not(path_is_valid(invalid[i]), "%s", invalid[i]);
}

Test(path, a_parent_and_a_name_join_to_the_path)
{
    const char *cases[][3] = {{"a/b/c", "a/b", "c"}, {"a", "", "a"}, {"/a", "/", "a"}, {"/a/b", "/a", "b"}};
    for (size_t i = 0; i < SB_COUNT(cases); i++) {
        cr_expect_str_eq(path_parent(&fixture_arena, cases[i][0]), cases[i][1]);
        cr_expect_str_eq(path_name(cases[i][0]), cases[i][2]);
        cr_expect_str_eq(path_join(&fixture_arena, cases[i][1], cases[i][2]), cases[i][0]);
    }
    cr_expect_str_eq(path_join(&fixture_arena, "a", ""), "a");
}

Test(path, below_means_whole_components)
{
    cr_expect_str_eq(path_below("/a", "/a/b/c"), "b/c");
    cr_expect_str_eq(path_below("/a", "/a"), "");
    cr_expect_str_eq(path_below("/", "/a"), "a");
    cr_expect_str_eq(path_below("", "a"), "a");
    cr_expect_null(path_below("/a", "/ab"));
    cr_expect_null(path_below("/a/b", "/a"));
}

Test(path, tree_order_keeps_a_directory_with_its_content)
{
    const char *ordered[] = {"",    "a",   "a/b", "a/b/c", "a/b-", "a/\xff",
                             "a\1", "a-b", "a.c", "a0",    "b",    "\xff"};
    for (size_t i = 0; i < SB_COUNT(ordered); i++) {
        for (size_t j = 0; j < SB_COUNT(ordered); j++) {
            int order = path_compare(ordered[i], ordered[j]);
            cr_expect((order < 0) == (i < j) && (order > 0) == (i > j), "%zu and %zu", i, j);
        }
    }
}

Test(path, tidying_never_climbs_above_the_root)
{
    const char *cases[][2] = {{"/", "/"},         {"//a//b/", "/a/b"}, {"/a/./b/../c", "/a/c"},
                              {"/../../a", "/a"}, {"/a/..", "/"},      {"/a/.../b", "/a/.../b"}};
    for (size_t i = 0; i < SB_COUNT(cases); i++)
        cr_expect_str_eq(path_tidy(&fixture_arena, cases[i][0]), cases[i][1]);
}

Test(path, a_push_can_be_taken_back)
{
    SB_SCOPED_BUFFER path = {0};
    path_push(&path, "a");
    size_t size = path_push(&path, "b");
    cr_expect_str_eq(buffer_text(&path), "a/b");
    buffer_resize(&path, size);
    cr_expect_str_eq(buffer_text(&path), "a");
}
