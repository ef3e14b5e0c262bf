#include "launcher/draft/layer.h"

#include "launcher/draft/copy/copy.h"

sb_error layer_list(sb_arena *arena, const sb_copy *copy, const char *path, os_dir dir, os_entries *entries)
{
    SB_TRY(os_list(arena, dir, entries));
    if (copy) {
        copy_add_leavings(arena, copy, path, entries);
        return SB_OK;
    }
    SB_EACH(entry, *entries) {
        bool removal = false;
        if (entry->kind == OS_SPECIAL)
            SB_TRY(layer_is_removal(dir, entry->name, &removal));
        if (removal)
            entry->kind = OS_ABSENT;
    }
    return SB_OK;
}
