#include "common/store/copies.h"

#include "common/base/text.h"
#include "common/os/system.h"
#include "common/paths/path.h"
#include "common/store/tree.h"

#include <stdlib.h>
#include <string.h>

// A workspace's further copies serve only runs that overlap.
#define FIRST_LASTS (7 * SB_DAY)
#define FURTHER_LAST SB_DAY
enum { KEPT_MAX = 16 };

typedef struct {
    const char *name;
    int64_t used;
} idle_copy;

// SB_BUSY if someone has it, or has removed it meanwhile.
static SB_RESULT lock(os_dir copies, const char *name, os_dir *locked)
{
    OS_SCOPED os_dir dir = OS_NONE;
    os_status held, named;
    SB_TRY(os_open_beneath(copies, name, &dir));
    SB_TRY(os_lock(dir, false));
    SB_TRY(os_status_of(dir, &held));
    SB_TRY(os_status_at(copies, name, &named));
    if (named.inode != held.inode)
        return error_new(SB_BUSY, "the copy was removed");
    *locked = os_take(&dir);
    return SB_OK;
}

static SB_RESULT open_or_make(os_dir parent, const char *name, os_dir *dir)
{
    SB_TRY(error_unless(os_make_dir(parent, name), SB_EXISTS));
    return os_open_beneath(parent, name, dir);
}

sb_error copies_take(sb_arena *arena, os_dir cache, const char *workspace_id, const char **place, os_dir *dir)
{
    OS_SCOPED os_dir copies = OS_NONE;
    SB_TRY(open_or_make(cache, COPIES, &copies));
    for (unsigned number = 0;; number++) {
        // Short, for the sake of sockets below it. Two workspaces that share a copy only refresh it more.
        *place = arena_format(arena, COPIES "/%.8s.%u", workspace_id, number);
        SB_TRY(error_unless(os_make_dir(copies, path_name(*place)), SB_EXISTS));
        sb_error error = lock(copies, path_name(*place), dir);
        if (!error_is(error, SB_BUSY) && !error_is(error, SB_NOT_FOUND))
            return error;
    }
}

// Zero if it has no index.
static int64_t last_use(os_dir dir)
{
    os_status index, stamp;
    if (os_status_at(dir, COPY_INDEX, &index) || os_status_at(dir, COPY_STAMP, &stamp))
        return 0;
    return index.kind == OS_FILE ? stamp.mtime : 0;
}

static int newest_first(const void *a, const void *b)
{
    int64_t one = ((const idle_copy *)a)->used, other = ((const idle_copy *)b)->used;
    return (one < other) - (one > other);
}

static const char *reason_to_go(const idle_copy *copy, size_t rank)
{
    const char *number = strrchr(copy->name, '.');
    if (!copy->used)
        return "its run is dead";
    if (copy->used < os_now() - (number && text_equal(number, ".0") ? FIRST_LASTS : FURTHER_LAST))
        return "it is too old";
    return rank < KEPT_MAX ? NULL : "there are too many";
}

sb_error copies_expire(sb_arena *arena, os_dir cache, bool dry_run, expired_copies *expired)
{
    OS_SCOPED os_dir copies = OS_NONE;
    os_entries entries = {0};
    SB_LIST(idle_copy) idle = {0};
    SB_TRY(error_unless(os_open_beneath(cache, COPIES, &copies), SB_NOT_FOUND));
    if (copies != OS_NONE)
        SB_TRY(os_list(arena, copies, &entries));
    SB_EACH(entry, entries) {
        OS_SCOPED os_dir dir = OS_NONE;
        if (!os_open_beneath(copies, entry->name, &dir))
            SB_PUSH(arena, &idle, (idle_copy){entry->name, last_use(dir)});
    }
    if (idle.count)
        qsort(idle.items, idle.count, sizeof(idle_copy), newest_first);
    SB_EACH(copy, idle) {
        OS_SCOPED os_dir dir = OS_NONE;
        const char *reason = reason_to_go(copy, (size_t)(copy - idle.items));
        if (!reason || lock(copies, copy->name, &dir) || last_use(dir) != copy->used)
            continue;
        SB_PUSH(arena, expired, (expired_copy){path_join(arena, COPIES, copy->name), reason});
        // The index goes first, in case the rest is cut short.
        SB_TRY(dry_run ? SB_OK : os_remove(dir, COPY_INDEX, OS_FILE));
        SB_TRY(dry_run ? SB_OK : tree_remove(copies, copy->name));
    }
    return SB_OK;
}
