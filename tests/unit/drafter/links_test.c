#include "launcher/draft/links.h"

#include "tests/unit/drafter/rig.h"

RIG_SUITE(links);

static sb_policy policy;
static change_list changes;

// Where a new link ends: a workspace path, or "-", then "!" if it escapes.
static const char *end_of(const char *target)
{
    ASSERT_OK(os_remove(drafter.site.workspace, "link", OS_SYMLINK));
    rig_link("w/link", target);
    link_end end = link_follow(
        &fixture_arena, &(link_view){.site = &drafter.site, .changes = changes, .policy = &policy}, "link");
    return arena_format(&fixture_arena, "%s%s", end.inside ? end.inside : "-", end.escapes ? "!" : "");
}

Test(links, dots_are_taken_from_where_a_link_has_led)
{
    fixture_mkdir("w/a/b");
    rig_link("w/short", "a/b");
    cr_expect_str_eq(end_of("short/../c"), "a/c");
    cr_expect_str_eq(end_of(".//a/./b/"), "a/b");
    cr_expect_str_eq(end_of("a/.."), "");
}

Test(links, may_pass_through_the_workspaces_parents_but_not_end_there_or_stray)
{
    cr_expect_str_eq(end_of(fixture_absolute("w/a")), "a");
    cr_expect_str_eq(end_of("../w/a"), "a");
    cr_expect_str_eq(end_of(".."), "-!");
    cr_expect_str_eq(end_of("../home/../w/a"), "a!");
}

Test(links, what_a_run_reads_outside_is_no_escape)
{
    cr_expect_str_eq(end_of("/usr/bin/env"), "-");
    cr_expect_str_eq(end_of("/dev/null"), "-");
    cr_expect_str_eq(end_of("../sdk/a"), "-!");
    SB_PUSH(&fixture_arena, &policy.host_exposed, fixture_path);
    SB_PUSH(&fixture_arena, &policy.host_hidden, fixture_absolute("sdk/private"));
    cr_expect_str_eq(end_of("../sdk/a"), "-");
    cr_expect_str_eq(end_of("../sdk/private/a"), "-!");
    cr_expect_str_eq(end_of("../state"), "-!");
}

Test(links, the_changes_come_before_the_workspace)
{
    rig_link("w/a", "old");
    rig_link("w/b", "old");
    SB_PUSH(&fixture_arena, &changes, (sb_change){"a", .after = {.kind = OS_SYMLINK, .target = "new"}});
    SB_PUSH(&fixture_arena, &changes, (sb_change){"b", .after.kind = OS_FILE});
    cr_expect_str_eq(end_of("a"), "new");
    cr_expect_str_eq(end_of("b"), "b");
}

Test(links, a_loop_leads_nowhere)
{
    cr_expect_str_eq(end_of("link"), "-");
}

Test(links, a_way_too_long_to_follow_counts_as_an_escape)
{
    cr_expect_str_eq(end_of(fixture_repeat("a/../", 100)), "");
    cr_expect_str_eq(end_of(fixture_repeat("a/../", 200)), "-!");
}
