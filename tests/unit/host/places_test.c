#include "host/core/places.h"

#include "host/cli/report.h"
#include "tests/unit/support/fixture.h"

#include <stdlib.h>
#include <unistd.h>

static sb_host host;

static void begin(void)
{
    static const sb_program program = {.name = "ysb"};
    fixture_begin();
    fixture_mkdir("home/project");
    unsetenv("XDG_CONFIG_HOME");
    host = (sb_host){.program = &program,
                     .home = fixture_absolute("home"),
                     .workspace = fixture_absolute("home/project"),
                     .err = {.stream = OS_NONE}};
}

static void end(void)
{
    buffer_release(&host.err.unsent);
    arena_release(&host.arena);
    fixture_end();
}

TestSuite(places, .init = begin, .fini = end);

static void give(sb_option option, const char *value)
{
    SB_PUSH(&host.arena, &host.options.values[option], value);
}

static const char *workspace_from(const char *current)
{
    fixture_mkdir(current);
    return place_workspace(&fixture_arena, fixture_absolute(current), host.home);
}

Test(places, the_workspace_is_the_nearest_work_tree_but_never_home)
{
    fixture_mkdir("home/.git");
    cr_expect_str_eq(workspace_from("home/project/src"), fixture_absolute("home/project/src"));
    fixture_mkdir("home/project/.git");
    cr_expect_str_eq(workspace_from("home/project/src"), fixture_absolute("home/project"));
    fixture_write("home/project/src/module/.git", "gitdir: elsewhere");
    cr_expect_str_eq(workspace_from("home/project/src/module/a"),
                     fixture_absolute("home/project/src/module"));
}

Test(places, a_relative_xdg_variable_is_ignored)
{
    setenv("XDG_STATE_HOME", "relative", 1);
    cr_expect_str_eq(place_state_root(&fixture_arena, "/h"), "/h/.local/state/ycode-sandbox");
    setenv("XDG_STATE_HOME", "/s", 1);
    cr_expect_str_eq(place_state_root(&fixture_arena, "/h"), "/s/ycode-sandbox");
}

Test(places, only_the_default_policy_may_be_missing)
{
    sb_policy_source policy;
    ASSERT_OK(host_read_policy(&host, &policy));
    cr_expect_str_eq(policy.name, "");
    fixture_write("home/.config/ycode-sandbox/policy.json", "{}");
    ASSERT_OK(host_read_policy(&host, &policy));
    cr_expect_eq(policy.json.size, 2);
    give(OPTION_POLICY, "absent");
    ASSERT_FAILS_SAYING(SB_POLICY, "absent", host_read_policy(&host, &policy));
}

Test(places, a_policy_in_the_workspace_is_used_only_by_name)
{
    sb_policy_source policy;
    fixture_write("home/project/ycode-sandbox/policy.json", "{}");
    cr_assert_eq(symlink("project", "home/.config"), 0);
    ASSERT_OK(host_read_policy(&host, &policy));
    cr_expect_eq(policy.json.size, 0);
    cr_expect_gt(host.err.unsent.size, 0, "it says so");
    give(OPTION_POLICY, "home/project/ycode-sandbox/policy.json");
    ASSERT_OK(host_read_policy(&host, &policy));
    cr_expect_eq(policy.json.size, 2);
}

Test(places, a_report_in_the_workspace_has_no_placeholder_and_follows_no_link)
{
    sb_report report = NO_REPORT;
    give(OPTION_REPORT, "home/project/report");
    ASSERT_OK(report_prepare(&host, &report));
    cr_expect_eq(fixture_status("home/project/report").kind, OS_ABSENT);
    fixture_write("home/notes", "mine");
    cr_assert_eq(symlink("../notes", "home/project/report"), 0);
    ASSERT_OK(report_write(&report, &(sb_run){0}, SB_OK));
    cr_expect_str_eq(fixture_read("home/notes"), "mine");
    cr_expect_eq(*fixture_read("home/project/report"), '{');
}

Test(places, a_report_that_cannot_be_written_is_known_beforehand)
{
    static const char *const paths[] = {"absent/report", "home/project/absent/report", "home/project/src"};
    fixture_mkdir("home/project/src");
    for (size_t i = 0; i < SB_COUNT(paths); i++) {
        give(OPTION_REPORT, paths[i]);
        cr_expect_not_null(report_prepare(&host, &NO_REPORT), "%s", paths[i]);
    }
}
