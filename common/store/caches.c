#include "common/store/caches.h"

#include "common/base/digest.h"
#include "common/os/system.h"
#include "common/store/content.h"
#include "common/store/copies.h"

#include <string.h>

#define LIFETIME (14 * SB_DAY)
#define MARK "expired"

sb_error caches_expire(sb_arena *arena, os_dir cache, bool dry_run, sb_texts *names)
{
    os_entries entries;
    SB_TRY(os_list(arena, cache, &entries));
    SB_EACH(entry, entries) {
        // A writer that was killed leaves the name with a suffix.
        if (entry->kind != OS_FILE || !id_is_valid(arena_copy(arena, entry->name, strcspn(entry->name, "."))))
            continue;
        os_status status;
        SB_TRY(os_status_at(cache, entry->name, &status));
        if (status.kind != OS_FILE || status.mtime > os_now() - LIFETIME)
            continue;
        SB_PUSH(arena, names, entry->name);
        if (!dry_run)
            SB_TRY(os_remove(cache, entry->name, OS_FILE));
    }
    return SB_OK;
}

sb_error caches_expire_daily(os_dir cache)
{
    SB_SCOPED_ARENA arena = {0};
    os_status mark;
    SB_TRY(os_status_at(cache, MARK, &mark));
    if (mark.kind == OS_FILE && mark.mtime > os_now() - SB_DAY)
        return SB_OK;
    SB_TRY(content_replace(cache, MARK, (sb_bytes){0}));
    SB_TRY(copies_expire(&arena, cache, false, &(expired_copies){0}));
    return caches_expire(&arena, cache, false, &(sb_texts){0});
}
