#include "launcher/draft/named/earlier.h"

#include "common/base/text.h"
#include "common/paths/path.h"
#include "common/store/content.h"

const sb_change *earlier_find(change_list earlier, const char *path)
{
    const sb_change *change = change_find(earlier, path);
    return change && !change->withheld ? change : NULL;
}

const sb_change *earlier_beneath(change_list own, change_list earlier, const char *path)
{
    const sb_change *change = change_find(own, path);
    return change ? (change->leaves ? NULL : change) : change_find(earlier, path);
}

void earlier_add_names(sb_arena *arena, change_list earlier, const char *directory, os_entries *names)
{
    sb_texts children = changes_children(arena, earlier, directory);
    SB_EACH(child, children)
        SB_PUSH(arena, names, (os_entry){.name = path_name(*child)});
}

static SB_RESULT has_same_bytes(draft_files *files, const sb_change *prior, bool old, os_dir dir,
                                const char *name, bool *same)
{
    OS_SCOPED os_file kept = OS_NONE, left = OS_NONE;
    os_status status;
    uint64_t start = 0;
    *same = false;
    sb_error error = old ? draft_open_old(files, prior, &kept, &start) : draft_open_new(files, prior, &kept);
    if (error)
        return old ? error_unless(error, SB_NOT_FOUND) : error;
    SB_TRY(os_open_file(dir, name, &left, &status));
    return content_equal_at(kept, start, left, status.size, same);
}

static SB_RESULT equals_side(draft_files *files, const sb_change *prior, bool old, os_dir dir,
                             const char *name, const sb_file_state *after, bool *same)
{
    const sb_file_state *side = old ? &prior->before : &prior->after;
    *same = side->entries.size && bytes_equal(side->entries, after->entries) && !(old && prior->stale);
    if (*same)
        return SB_OK;
    *same = side->kind == after->kind &&
            (after->kind == OS_ABSENT || (side->mode == after->mode && side->size == after->size &&
                                          text_equal(side->target, after->target) && !(old && prior->stale)));
    return *same && after->kind == OS_FILE && after->size ? has_same_bytes(files, prior, old, dir, name, same)
                                                          : SB_OK;
}

sb_error earlier_continue(draft_files *files, const sb_change *prior, os_dir dir, const char *name,
                          sb_change *change, bool *alters)
{
    sb_change left = *change;
    bool same;
    SB_TRY(equals_side(files, prior, false, dir, name, &left.after, &same));
    *change = *prior;
    // A new time alone is no change to review, but the next build has to see it.
    *alters = !same || (left.after.kind == OS_FILE && left.after.mtime != prior->after.mtime &&
                        !left.after.entries.size);
    change->after.mtime = left.after.mtime;
    if (same)
        return SB_OK;
    change->after = left.after;
    change->version = 0;
    change->hidden = left.hidden;
    change->held = change->denied = false;
    return equals_side(files, prior, true, dir, name, &left.after, &change->leaves);
}
