#include "launcher/draft/view_key.h"

#include "common/os/attributes.h"
#include "common/paths/path.h"
#include "common/store/tree.h"

#include <string.h>

// Whatever else a plan gains counts as part of the view, until it is named here.
static void add_plan(sb_buffer *key, sb_view_plan plan)
{
    plan.run_id = plan.draft = plan.command = plan.directory = "";
    plan.owner = (sb_owner){"", "", ""};
    plan.argv = plan.environment = (sb_texts){0};
    plan.timeout_ms = 0;
    plan.stream_output = plan.has_input = false;
    message_encode(key, SB_MESSAGE(&plan));
}

// A mount stays with the file that it was made of. What is mounted beside a toolchain depends on its links.
static void add_mounted(sb_buffer *key, const sb_site *site, sb_texts paths, bool with_entries)
{
    SB_EACH(path, paths) {
        SB_SCOPED_ARENA arena = {0};
        os_status status = {OS_ABSENT};
        const char *real = site_resolve(&arena, *path);
        sb_ignore(os_status_at(site->workspace, real, &status));
        buffer_add(key, real, strlen(real) + 1);
        buffer_add(key, (uint64_t[]){status.device, status.inode, (uint64_t)status.birth},
                   3 * sizeof(uint64_t));
        if (with_entries)
            buffer_add(key, &status.mtime, sizeof status.mtime);
    }
}

// The view has its own copies of the directories above a hidden path, with their modes and times.
static void add_mirrored(sb_buffer *key, const sb_site *site, sb_texts paths, bool themselves)
{
    SB_SCOPED_ARENA arena = {0};
    SCOPED_CURSOR cursor = cursor_at(site->workspace);
    const char *last = "";
    SB_EACH(path, paths) {
        const char *deepest = themselves ? *path : path_parent(&arena, *path);
        for (const char *each = deepest; *each && !path_below(each, last); each = path_parent(&arena, each)) {
            os_dir parent;
            os_status status = {OS_ABSENT};
            sb_ignore(cursor_status(&cursor, each, &parent, &status));
            buffer_add(key, (int64_t[]){status.mode, status.mtime}, 2 * sizeof(int64_t));
        }
        last = deepest;
    }
}

static void add_root(sb_arena *arena, sb_buffer *key, const sb_site *site)
{
    os_status status = {OS_ABSENT};
    os_legacy legacy = {0};
    sb_ignore(os_status_of(site->workspace, &status));
    sb_ignore(os_read_legacy(arena, site->workspace, &legacy));
    buffer_add(key, &status.mode, sizeof status.mode);
    buffer_add(key, legacy.acl.data, legacy.acl.size);
}

sb_bytes view_key(sb_arena *arena, const sb_site *site, const sb_view_plan *plan)
{
    SB_SCOPED_BUFFER key = {0};
    add_plan(&key, *plan);
    const sb_texts mounted[] = {plan->host_hidden,
                                plan->host_exposed,
                                plan->devices,
                                plan->caches,
                                {(const char *[]){plan->copy}, *plan->copy != 0}};
    for (size_t i = 0; i < SB_COUNT(mounted); i++)
        add_mounted(&key, site, mounted[i], false);
    add_mounted(&key, site, plan->toolchains, true);
    add_mirrored(&key, site, plan->hidden, false);
    add_mirrored(&key, site, plan->foreign_dirs, true);
    add_root(arena, &key, site);
    return (sb_bytes){arena_copy(arena, key.data, key.size), key.size};
}
