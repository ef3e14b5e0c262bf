#include "common/store/site.h"

#include "tests/unit/support/fixture.h"

#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

FIXTURE_SUITE(site);

static sb_site site = {.state = OS_NONE, .workspace = OS_NONE};

static SB_RESULT open_site(const char *state, const char *workspace)
{
    os_close(&site.state);
    os_close(&site.workspace);
    arena_release(&site.arena);
    fixture_mkdir("home/project");
    const char *argv[] = {"role", fixture_absolute(state), *workspace ? fixture_absolute(workspace) : "",
                          fixture_absolute("home")};
    return site_open(SB_COUNT(argv), (char **)argv, &site);
}

Test(site, the_state_root_is_created_private)
{
    ASSERT_OK(open_site("home/a/state", "home/project"));
    cr_expect_eq(fixture_status("home/a/state").mode, 0700);
    cr_assert_eq(chmod("home/a/state", 0755), 0);
    ASSERT_OK(open_site("home/a/state", ""));
    cr_expect_eq(fixture_status("home/a/state").mode, 0700);
    cr_expect(site.workspace == OS_NONE && !*site.workspace_id);
}

Test(site, the_command_line_is_checked)
{
    ASSERT_FAILS(SB_USAGE, site_open(1, (char *[]){"role"}, &site));
    ASSERT_FAILS(SB_USAGE, site_open(4, (char *[]){"role", "state", "", "/"}, &site));
    cr_expect_eq(fixture_status("state").kind, OS_ABSENT);
}

Test(site, a_state_root_in_the_workspace_is_refused_before_it_is_made)
{
    cr_assert_eq(symlink("home/project", "link"), 0);
    const char *spellings[] = {"home/project/state", "link/state", "missing/../link/state"};
    for (size_t i = 0; i < SB_COUNT(spellings); i++)
        ASSERT_FAILS_SAYING(SB_STATE_ROOT, "inside the workspace", open_site(spellings[i], "home/project"));
    cr_expect_eq(fixture_status("home/project/state").kind, OS_ABSENT);
    ASSERT_OK(open_site("home/project-state", "home/project"));
}

Test(site, unfit_workspaces_are_refused)
{
    fixture_write("file", "");
    fixture_mkdir("state/inner");
    ASSERT_FAILS_SAYING(SB_STATE_ROOT, "inside the state root", open_site("state", "state/inner"));
    ASSERT_FAILS_SAYING(SB_WORKSPACE, "home directory", open_site("state", "home"));
    ASSERT_FAILS_SAYING(SB_WORKSPACE, "home directory", open_site("state", "."));
    ASSERT_FAILS(SB_WORKSPACE, open_site("state", "missing"));
    ASSERT_FAILS(SB_WORKSPACE, open_site("state", "file"));
}

Test(site, unfit_state_roots_are_refused_and_left_alone)
{
    fixture_write("file", "");
    fixture_mkdir("shared");
    cr_assert_eq(chmod("shared", 01777), 0);
    ASSERT_FAILS(SB_STATE_ROOT, open_site("file", ""));
    ASSERT_FAILS(SB_STATE_ROOT, open_site("file/state", ""));
    ASSERT_FAILS(SB_STATE_ROOT, open_site("shared", ""));
    cr_expect_eq(fixture_status("shared").mode, 01777);
}

Test(site, the_id_follows_the_directory_and_not_its_path)
{
    ASSERT_OK(open_site("state", "home/project"));
    const char *id = arena_text(&fixture_arena, site.workspace_id);
    ASSERT_OK(site_check_workspace(&site));
    cr_assert_eq(rename("home/project", "moved"), 0);
    ASSERT_FAILS(SB_WORKSPACE_REPLACED, site_check_workspace(&site));
    fixture_mkdir("home/project");
    ASSERT_FAILS(SB_WORKSPACE_REPLACED, site_check_workspace(&site));
    ASSERT_OK(open_site("state", "home/project"));
    cr_expect_str_neq(site.workspace_id, id);
    ASSERT_OK(open_site("state", "moved"));
    cr_expect_str_eq(site.workspace_id, id);
}

Test(site, an_area_is_made_once_and_is_never_a_link)
{
    OS_SCOPED os_dir made = OS_NONE;
    OS_SCOPED os_dir found = OS_NONE;
    OS_SCOPED os_dir linked = OS_NONE;
    ASSERT_OK(open_site("state", ""));
    ASSERT_OK(site_area(&site, AREA_DRAFTS, &made));
    ASSERT_OK(site_area(&site, AREA_DRAFTS, &found));
    cr_expect_eq(fixture_status("state/" AREA_DRAFTS).mode, 0700);
    cr_assert_eq(symlink(AREA_DRAFTS, "state/" AREA_CACHE), 0);
    ASSERT_FAILS(SB_STATE_ROOT, site_area(&site, AREA_CACHE, &linked));
}
