#include "launcher/run/windows/mirror.h"

#include "common/base/digest.h"
#include "common/base/text.h"
#include "common/paths/path.h"
#include "common/store/tree.h"
#include "launcher/windows/access.h"

#include <inttypes.h>

#define SHELF "toolchains"
#define UNFINISHED "new"

enum { STAMP_DEPTH = 2 };

static SB_RESULT describe(sb_arena *arena, os_dir dir, int depth, sb_buffer *stamp)
{
    os_entries entries = {0};
    SB_TRY(os_list(arena, dir, &entries));
    SB_EACH(entry, entries) {
        OS_SCOPED os_dir child = OS_NONE;
        os_status status;
        SB_TRY(os_status_at(dir, entry->name, &status));
        buffer_format(stamp, "%s/%" PRIu64 "/%" PRId64 "/", entry->name, status.inode, status.mtime);
        if (status.kind != OS_DIRECTORY || depth == 1)
            continue;
        SB_TRY(os_open_beneath(dir, entry->name, &child));
        SB_TRY(describe(arena, child, depth - 1, stamp));
    }
    return SB_OK;
}

// The time goes with it, or Python would take every compiled module for stale.
static SB_RESULT copy_file(os_dir from, os_dir to, const char *name)
{
    OS_SCOPED os_file original = OS_NONE;
    OS_SCOPED os_file copy = OS_NONE;
    os_status status;
    SB_TRY(os_open_file(from, name, &original, &status));
    SB_TRY(os_create_file(to, name, &copy));
    SB_TRY(os_copy_content(original, copy, status.size));
    return os_set_time(copy, status.mtime);
}

sb_error mirror_copy(const char *path, sb_texts hidden, os_dir from, os_dir to)
{
    SB_SCOPED_ARENA arena = {0};
    os_entries entries = {0};
    SB_TRY(os_list(&arena, from, &entries));
    SB_EACH(entry, entries) {
        OS_SCOPED os_dir original = OS_NONE;
        OS_SCOPED os_dir copy = OS_NONE;
        const char *child = path_join(&arena, path, entry->name);
        if (texts_include(hidden, child))
            continue;
        if (entry->kind == OS_FILE)
            SB_TRY(copy_file(from, to, entry->name));
        if (entry->kind != OS_DIRECTORY)
            continue;
        SB_TRY(os_open_beneath(from, entry->name, &original));
        SB_TRY(os_make_dir(to, entry->name));
        SB_TRY(os_open_beneath(to, entry->name, &copy));
        SB_TRY(mirror_copy(child, hidden, original, copy));
    }
    return SB_OK;
}

// An older copy that a run still uses cannot be removed whole. The next renewal tries again.
static SB_RESULT renew(sb_arena *arena, const mirror_order *order, os_dir source, os_dir home,
                       const char *home_path)
{
    OS_SCOPED os_dir copy = OS_NONE;
    os_entries older = {0};
    SB_TRY(os_list(arena, home, &older));
    SB_EACH(entry, older)
        sb_ignore(tree_remove(home, entry->name));
    SB_TRY(os_make_dir(home, UNFINISHED));
    SB_TRY(access_give(&(access_grant){path_join(arena, home_path, UNFINISHED), order->reader, ACCESS_TO_READ,
                                       ACCESS_TO_READ}));
    SB_TRY(os_open_beneath(home, UNFINISHED, &copy));
    return mirror_copy(order->source, order->hidden, source, copy);
}

static SB_RESULT open_home(os_dir state, const char *name, os_dir *home)
{
    OS_SCOPED os_dir cache = OS_NONE;
    OS_SCOPED os_dir shelf = OS_NONE;
    SB_TRY(site_subdirectory(state, AREA_CACHE, &cache));
    SB_TRY(site_subdirectory(cache, SHELF, &shelf));
    SB_TRY(site_subdirectory(shelf, name, home));
    return os_lock(*home, true);
}

sb_error mirror_provide(sb_arena *arena, const sb_site *site, os_dir state, const mirror_order *order,
                        const char **path)
{
    OS_SCOPED os_dir source = OS_NONE;
    OS_SCOPED os_dir home = OS_NONE;
    SB_SCOPED_BUFFER stamp = {0};
    os_status present;
    SB_TRY(os_open_root(order->source, &source));
    SB_TRY(describe(arena, source, STAMP_DEPTH, &stamp));
    const char *name = digest_name(arena, bytes_of(order->name)),
               *version = digest_name(arena, buffer_bytes(&stamp)),
               *home_path = arena_format(arena, "%s/" AREA_CACHE "/" SHELF "/%s", site->state_path, name);
    *path = path_join(arena, home_path, version);
    SB_TRY(open_home(state, name, &home));
    SB_TRY(os_status_at(home, version, &present));
    if (present.kind == OS_DIRECTORY)
        return SB_OK;
    SB_TRY(renew(arena, order, source, home, home_path));
    return os_publish_no_replace(home, UNFINISHED, home, version);
}
