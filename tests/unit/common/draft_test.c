#include "common/store/draft.h"

#include "common/os/system.h"
#include "tests/unit/support/fixture.h"

#include <string.h>

FIXTURE_SUITE(draft);

static sb_draft draft = {.shelf = OS_NONE, .dir = OS_NONE};

static void seal(const char *path, const char *boot_id)
{
    fixture_mkdir(path);
    ASSERT_OK(change_set_write(fixture_open(path), &(sb_draft_header){.boot_id = boot_id}, (change_list){0}));
}

static SB_RESULT find(const char *id)
{
    return draft_find(&fixture_arena, &(sb_site){.workspace_id = "aa"}, fixture_dir, id, &draft);
}

Test(draft, no_name_means_this_workspaces_only_sealed_draft)
{
    seal("bb/03", os_boot_id());
    fixture_mkdir("aa/00");
    ASSERT_FAILS(SB_NO_DRAFT, find(""));
    seal("aa/01", os_boot_id());
    ASSERT_OK(find(""));
    cr_expect_str_eq(draft.id, "01");
    seal("aa/02", os_boot_id());
    ASSERT_FAILS(SB_SEVERAL_DRAFTS, find(""));
}

Test(draft, a_name_is_found_in_any_workspace_but_is_never_a_path)
{
    seal("bb/03", os_boot_id());
    seal("bb/03/04", os_boot_id());
    fixture_mkdir("aa/00");
    ASSERT_OK(find("03"));
    ASSERT_FAILS(SB_NO_DRAFT, find("00"));
    ASSERT_FAILS(SB_NO_DRAFT, find("03/04"));
    ASSERT_FAILS(SB_NO_DRAFT, find("../bb/03"));
}

Test(draft, only_a_flushed_draft_outlives_a_restart)
{
    seal("aa/01", "an earlier boot");
    ASSERT_OK(find("01"));
    sb_error error = ASSERT_FAILS_SAYING(SB_DAMAGED, "restarted", draft_read(&fixture_arena, &draft, true));
    cr_expect_not_null(strstr(error->remedy, "ysb discard 01"));
    fixture_write("aa/01/" DRAFT_FLUSHED, "");
    ASSERT_OK(draft_read(&fixture_arena, &draft, true));
}

Test(draft, the_lease_is_refused_once_another_host_has_removed_it)
{
    seal("aa/01", os_boot_id());
    fixture_write("aa/01/" DRAFT_CONTENT "/a", "");
    SCOPED_DRAFT other = NO_DRAFT;
    ASSERT_OK(find("01"));
    ASSERT_OK(draft_open(fixture_dir, "aa", "01", &other));
    ASSERT_OK(draft_lock(&other));
    cr_expect(os_is_locked(draft.dir));
    ASSERT_OK(draft_remove(&other));
    draft_close(&other);
    cr_expect_eq(fixture_status("aa/01").kind, OS_ABSENT);
    ASSERT_FAILS(SB_NO_DRAFT, draft_lock(&draft));
}
