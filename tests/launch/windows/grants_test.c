// Whose access lists change, and how.
#include "common/base/text.h"
#include "common/paths/path.h"
#include "launcher/windows/access.h"
#include "launcher/windows/environment.h"
#include "tests/launch/windows/rig.h"

#define ALL_APPLICATION_PACKAGES "S-1-15-2-1"
#define ALL_RESTRICTED_APPLICATION_PACKAGES "S-1-15-2-2"

RIG_SUITE(grants);

static fake_file *file_at(const char *path)
{
    return fake_file_at(fixture_absolute(path));
}

static void make_public(const char *path)
{
    cr_assert(AddAccessAllowedAce(file_at(path)->list, ACL_REVISION, ACCESS_TO_READ,
                                  fake_sid(ALL_APPLICATION_PACKAGES)));
}

static void use_toolchain(void)
{
    const char *path = fixture_absolute("tools/node");
    SB_PUSH(&fixture_arena, &rig.plan.toolchains, path);
    SB_PUSH(&fixture_arena, &rig.plan.environment, arena_format(&fixture_arena, "Path=%s", path));
}

static bool is_untouched(const char *path)
{
    return file_at(path)->list->AceCount == 1 && file_at(path)->control == SE_DACL_AUTO_INHERITED;
}

Test(grants, the_view_is_writable_but_for_its_packages_and_is_walked_once)
{
    PSID view_user = windows_user_sid();
    for (int run = 0; run < 2; run++) {
        ASSERT_OK(rig_start());
        cr_assert_eq(rig_allowed(RIG_VIEW, true), ACCESS_TO_CHANGE);
        cr_assert(!(rig_allowed(RIG_VIEW, false) & (DELETE | WRITE_DAC | FILE_DELETE_CHILD)));
        cr_assert_eq(rig_allowed(RIG_VIEW "/node_modules", true), ACCESS_TO_READ);
        cr_assert(!rig_allowed("state/cache/copies/w.0", true), "the index is beside the view");
        ASSERT_OK(rig_stop());
    }
    cr_assert(file_at(RIG_VIEW "/node_modules")->control & SE_DACL_PROTECTED);
    cr_assert_eq(fake_allowed(fixture_absolute(RIG_VIEW "/node_modules"), view_user, true), FILE_ALL_ACCESS);
    cr_assert(file_at(RIG_VIEW)->walks == 1 && is_untouched("project"));
}

Test(grants, a_walk_that_was_cut_short_is_done_again)
{
    access_grant grant = {fixture_absolute("sdk"), access_capability(&fixture_arena, "x"), ACCESS_TO_READ,
                          ACCESS_TO_READ};
    fake.failing_always = "SetFileSecurity";
    cr_assert(access_give(&grant));
    fake.failing_always = NULL;
    ASSERT_OK(access_give(&grant));
    ASSERT_OK(access_give(&grant));
    cr_assert(file_at("sdk")->walks == 2 && file_at("sdk")->list->AceCount == 3);
}

Test(grants, an_exposed_directory_is_granted_around_what_is_hidden_and_given_back)
{
    fixture_write("sdk/keys/signing", "secret");
    rig.plan.host_exposed.items[0] = fixture_path;
    SB_PUSH(&fixture_arena, &rig.plan.host_hidden, fixture_absolute("sdk/keys"));
    ASSERT_OK(rig_start());
    cr_assert(rig_allowed("sdk", false) == ACCESS_TO_READ && rig_allowed("sdk/lib", true) == ACCESS_TO_READ);
    cr_assert(!rig_allowed(fixture_path, true) && !rig_allowed("sdk", true));
    cr_assert(is_untouched("sdk/keys") && is_untouched("project") && is_untouched("state"));
    ASSERT_OK(rig_stop());
    cr_assert(is_untouched("sdk") && is_untouched("sdk/lib") && is_untouched("tools"));
}

Test(grants, nothing_in_the_state_root_or_the_workspace_is_exposed)
{
    fixture_mkdir("project/src");
    rig.plan.host_exposed = TEXTS_OF(fixture_absolute("state/cache"), fixture_absolute("project/src"));
    ASSERT_OK(rig_start());
    cr_assert(is_untouched("state/cache") && is_untouched("project/src"));
    ASSERT_OK(rig_stop());
}

Test(grants, what_every_container_can_read_cannot_be_hidden)
{
    SB_PUSH(&fixture_arena, &rig.plan.host_hidden, fixture_absolute("tools"));
    sb_texts places = TEXTS_OF("project", "state", "tools");
    SB_EACH(place, places) {
        fake.files.count = 0;
        make_public(*place);
        ASSERT_FAILS_SAYING(SB_ISOLATION, *place, rig_start());
        ASSERT_OK(rig_stop());
        cr_assert(!fake.resumed);
    }
    fake.files.count = 0;
    cr_assert(AddAccessAllowedAce(file_at("tools")->list, ACL_REVISION, ACCESS_TO_READ,
                                  fake_sid(ALL_RESTRICTED_APPLICATION_PACKAGES)));
    ASSERT_FAILS_SAYING(SB_ISOLATION, "tools", rig_start());
    ASSERT_OK(rig_stop());
}

Test(grants, an_exposure_that_cannot_be_granted_refuses_the_run_and_leaves_no_lease)
{
    file_at("sdk")->unchangeable = true;
    cr_assert(strstr(ASSERT_FAILS(SB_PERMISSION, rig_start())->remedy, "Expose a copy"));
    ASSERT_OK(rig_stop());
    rig_assert_nothing_is_left();
    make_public("sdk");
    ASSERT_OK(rig_start());
    ASSERT_OK(rig_stop());
}

Test(grants, a_toolchain_is_walked_once_and_only_its_runs_have_it)
{
    use_toolchain();
    for (int run = 0; run < 2; run++) {
        ASSERT_OK(rig_start());
        cr_assert_eq(rig_allowed("tools/node", true), ACCESS_TO_READ);
        ASSERT_OK(rig_stop());
    }
    cr_assert_eq(file_at("tools/node")->walks, 1);
    rig.plan.toolchains.count = 0;
    ASSERT_OK(rig_start());
    cr_assert(!rig_allowed("tools/node", true));
    ASSERT_OK(rig_stop());
}

Test(grants, a_secret_that_appears_in_a_granted_toolchain_is_out_of_reach)
{
    use_toolchain();
    ASSERT_OK(rig_start());
    ASSERT_OK(rig_stop());
    fixture_write("tools/node/.npmrc", "//registry.example/:_authToken=x\n");
    ASSERT_OK(rig_start());
    cr_assert(rig_allowed("tools/node/node.exe", false));
    cr_assert(!rig_allowed("tools/node", true) && !rig_allowed("tools/node/.npmrc", false));
    ASSERT_OK(rig_stop());
}

static const char *run_and_find_copy(void)
{
    ASSERT_OK(rig_start());
    const char *copy = environment_local_path(&fixture_arena, environment_find(fake.variables, "Path"));
    cr_assert(copy && path_below(rig.site.state_path, copy) && !rig.launch.confinement.notes.count);
    ASSERT_OK(rig_stop());
    return path_below(fixture_path, copy);
}

Test(grants, a_toolchain_that_cannot_be_granted_is_copied_and_kept_up_to_date)
{
    use_toolchain();
    fixture_write("tools/node/node_modules/npm/index.js", "npm");
    fixture_write("tools/node/deploy.key", "secret");
    file_at("tools/node")->unchangeable = true;
    const char *first = run_and_find_copy();
    cr_assert_str_eq(fixture_read(path_join(&fixture_arena, first, "node_modules/npm/index.js")), "npm");
    cr_assert_eq(fixture_status(path_join(&fixture_arena, first, "deploy.key")).kind, OS_ABSENT);
    cr_assert_str_eq(run_and_find_copy(), first);

    fixture_write("tools/node/node_modules/corepack/index.js", "added");
    const char *second = run_and_find_copy();
    cr_assert_str_eq(fixture_read(path_join(&fixture_arena, second, "node_modules/corepack/index.js")),
                     "added");
    cr_assert_eq(fixture_status(first).kind, OS_ABSENT);
}
