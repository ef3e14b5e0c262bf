#include "tests/unit/drafter/rig.h"

#include "common/os/stream.h"
#include "common/paths/path.h"
#include "launcher/draft/seal.h"

#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

sb_drafter drafter;

void rig_begin(void)
{
    fixture_begin();
    fixture_drop_root();
    fixture_mkdir("w");
    char *argv[] = {"drafter", (char *)fixture_absolute("state"), (char *)fixture_absolute("w"),
                    (char *)fixture_absolute("home")};
    ASSERT_OK(site_open_workspace(SB_COUNT(argv), argv, &drafter.site));
    ASSERT_OK(site_area(&drafter.site, AREA_DRAFTS, &drafter.drafts));
    ASSERT_OK(site_area(&drafter.site, AREA_CACHE, &drafter.cache));
    drafter.layer.mounts = OS_NONE;
    drafter.git = git_config_of_caller(&drafter.site);
}

void rig_end(void)
{
    drafter_tidy(&drafter, true);
    arena_release(&drafter.site.arena);
    fixture_end();
}

open_run *rig_start(const char *policy_json)
{
    drafter_tidy(&drafter, true);
    sb_plan_view request = {.policy = {"policy.json", bytes_of(policy_json)},
                            .owner = {"", "", ""},
                            .argv = TEXTS_OF("true"),
                            .directory = drafter.site.workspace_path};
    sb_channel peer = channel_open("the host", OS_NONE, OS_NONE);
    ASSERT_OK(os_open_output("/dev/null", &peer.output));
    ASSERT_OK(drafter_plan_view(&(sb_call){&drafter, &peer, &fixture_arena, &request}));
    channel_close(&peer);
    ASSERT_OK(os_remove(fixture_dir, "d", OS_SYMLINK));
    rig_link("d", arena_format(&fixture_arena, "state/" AREA_DRAFTS "/%s/%s/" DRAFT_CONTENT,
                               drafter.site.workspace_id, drafter.runs->draft.id));
    return drafter.runs;
}

const char *rig_seal(void)
{
    ASSERT_OK(seal(&drafter.site, drafter.runs));
    sb_texts words = {0};
    SB_EACH(change, drafter.runs->draft.changes) {
        sb_change_info info = change_describe(change);
        SB_PUSH(&fixture_arena, &words,
                arena_format(&fixture_arena, "%c%s%s%s%s%s%s%s", "+~-"[info.op], info.path,
                             info.kind == OS_DIRECTORY ? "/" : "", info.held ? "[held]" : "",
                             info.hidden ? "[hidden]" : "", info.denied ? "[denied]" : "",
                             info.ignored ? "[ignored]" : "", change->stale ? "[stale]" : ""));
    }
    return rig_words(words);
}

void rig_whiteout(const char *path)
{
    fixture_mkdir(path_parent(&fixture_arena, path));
    cr_assert_eq(mknod(path, S_IFCHR, 0), 0);
}

void rig_opaque(const char *path)
{
    fixture_mkdir(path);
    if (setxattr(path, "user.overlay.opaque", "y", 1, 0) < 0)
        cr_skip_test("TMPDIR takes no extended attributes");
}

void rig_link(const char *path, const char *target)
{
    fixture_mkdir(path_parent(&fixture_arena, path));
    cr_assert_eq(symlink(target, path), 0);
}

const char *rig_words(sb_texts texts)
{
    SB_SCOPED_BUFFER all = {0};
    SB_EACH(text, texts)
        buffer_format(&all, "%s%s", all.size ? " " : "", *text);
    return arena_text(&fixture_arena, buffer_text(&all));
}
