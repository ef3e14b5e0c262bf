#include "launcher/run/run.h"

#include "tests/unit/support/fixture.h"

FIXTURE_SUITE(run);

// It has no sandbox, so only a plan that is refused can come back.
static sb_launcher new_launcher(void)
{
    return (sb_launcher){.site.workspace_id = "aa", .drafts = fixture_dir, .lease = OS_NONE};
}

static SB_RESULT serve_plan(sb_launcher launcher, const char *workspace_id, const char *draft, sb_texts argv)
{
    sb_view_plan plan = {.workspace_id = workspace_id, .draft = draft, .argv = argv};
    return run_serve(&(sb_call){&launcher, NULL, &fixture_arena, &plan});
}

Test(run, a_plan_has_to_name_this_workspace_a_draft_and_a_command)
{
    fixture_mkdir("aa/01/scratch");
    fixture_mkdir("bb/01/scratch");
    ASSERT_FAILS(SB_WORKSPACE_REPLACED, serve_plan(new_launcher(), "bb", "01", TEXTS_OF("true")));
    ASSERT_FAILS(SB_NOT_FOUND, serve_plan(new_launcher(), "aa", "02", TEXTS_OF("true")));
    ASSERT_FAILS(SB_NOT_FOUND, serve_plan(new_launcher(), "aa", "01/../01", TEXTS_OF("true")));
    ASSERT_FAILS_SAYING(SB_USAGE, "no command", serve_plan(new_launcher(), "aa", "01", (sb_texts){0}));
}

Test(run, a_launcher_serves_one_run)
{
    sb_launcher launcher = new_launcher();
    launcher.used = true;
    ASSERT_FAILS_SAYING(SB_USAGE, "one run", serve_plan(launcher, "aa", "01", TEXTS_OF("true")));
}
