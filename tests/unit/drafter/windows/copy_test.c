#include "common/os/stream.h"
#include "common/paths/path.h"
#include "launcher/draft/copy/copy.h"
#include "launcher/draft/drafter.h"
#include "tests/unit/support/fixture.h"
#include "tests/unit/support/windows/ntfs.h"

#include <sddl.h>

FIXTURE_SUITE(copy);

// Of the workspace `w`, for a run that is about to start.
static sb_copy *fill(void)
{
    static sb_drafter drafter;
    char *argv[] = {"drafter", (char *)fixture_absolute("state"), (char *)fixture_absolute("w"),
                    (char *)fixture_absolute("home")};
    ASSERT_OK(site_open_workspace(SB_COUNT(argv), argv, &drafter.site));
    ASSERT_OK(site_area(&drafter.site, AREA_DRAFTS, &drafter.drafts));
    ASSERT_OK(site_area(&drafter.site, AREA_CACHE, &drafter.cache));
    drafter.copies.cache = drafter.cache;
    drafter.layer = layer_examine(drafter.drafts);
    drafter.git = git_config_of_caller(&drafter.site);
    sb_plan_view request = {.policy = {"policy.json", bytes_of("{}")},
                            .owner = {"", "", ""},
                            .argv = TEXTS_OF("cmd"),
                            .directory = drafter.site.workspace_path};
    sb_channel peer = channel_open("the host", OS_NONE, OS_NONE);
    ASSERT_OK(os_open_output("reply", &peer.output));
    ASSERT_OK(drafter_plan_view(&(sb_call){&drafter, &peer, &fixture_arena, &request}));
    return drafter.runs->copy;
}

Test(copy, leaves_out_what_is_locked_or_forbidden_and_says_so)
{
    os_entries entries;
    fixture_write("w/forbidden", "1");
    fixture_write("w/locked", NTFS_LOCKED);
    fixture_write("w/usual", "1");
    ntfs.forbidden = L"forbidden";
    const sb_copy *copy = fill();
    ntfs.forbidden = NULL;
    ASSERT_OK(os_list(&fixture_arena, copy->view, &entries));
    cr_assert_eq(entries.count, 1);
    cr_expect_str_eq(entries.items[0].name, "usual");
    cr_expect(copy_left_out(copy, "forbidden") && copy_left_out(copy, "locked"), "they would be deletions");
    cr_expect(strstr(copy->left_out, "forbidden and 1 more"), "%s", copy->left_out);
}

static bool is_kept_after_replacing_a_directory(const wchar_t *acl)
{
    PSECURITY_DESCRIPTOR security;
    fixture_mkdir("w/dist");
    fixture_mkdir("content");
    sb_copy *copy = fill();
    ASSERT_OK(os_make_dir(copy->view, "new"));
    ASSERT_OK(os_remove(copy->view, "dist", OS_DIRECTORY));
    ASSERT_OK(os_publish_no_replace(copy->view, "new", copy->view, "dist"));
    const wchar_t *path = windows_long_path(&fixture_arena, path_join(&fixture_arena, copy->path, "dist"));
    cr_assert(!acl ||
              (ConvertStringSecurityDescriptorToSecurityDescriptorW(acl, SDDL_REVISION_1, &security, NULL) &&
               SetFileSecurityW(path, DACL_SECURITY_INFORMATION, security)));
    ASSERT_OK(copy_harvest(copy, fixture_open("content")));
    return copy->whole;
}

Test(copy, is_kept_when_a_run_makes_a_directory_again)
{
    cr_expect(is_kept_after_replacing_a_directory(NULL));
}

Test(copy, is_not_kept_when_that_has_another_acl)
{
    cr_expect_not(is_kept_after_replacing_a_directory(L"D:P(A;OICI;FA;;;WD)"));
}
