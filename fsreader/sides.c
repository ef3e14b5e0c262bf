#include "fsreader/sides.h"

#include <string.h>

enum { GIT_FILE = 0100644, GIT_EXECUTABLE = 0100755, GIT_SYMLINK = 0120000 };

static sb_error read_source(void *context, uint64_t offset, void *into, size_t size)
{
    const side_source *from = context;
    size_t got = size;
    if (from->file != OS_NONE)
        SB_TRY(os_read_at(from->file, from->start + offset, into, size, &got));
    else if (size)
        memcpy(into, from->target + offset, size);
    return got == size ? SB_OK : error_new(SB_DAMAGED, "a file is shorter than it was");
}

static patch_side side_of(const sb_file_state *state, side_source *from)
{
    from->target = state->target;
    if (state->kind == OS_SYMLINK)
        return (patch_side){GIT_SYMLINK, strlen(state->target), read_source, from};
    if (state->kind == OS_FILE)
        return (patch_side){state->mode & 0100 ? GIT_EXECUTABLE : GIT_FILE, state->size, read_source, from};
    return (patch_side){0};
}

// A baseline that the draft did not keep can be shown only while the workspace still holds it.
static bool find_baseline(draft_files *files, const sb_change *change, side_source *old)
{
    if (change->stale || change->before.kind != OS_FILE || !change->before.size)
        return !change->stale || change->before.kind == OS_DIRECTORY;
    return !draft_open_old(files, change, &old->file, &old->start);
}

sb_error sides_open(draft_files *files, const sb_change *change, const review_note *note, change_sides *sides)
{
    const sb_change *origin = note->partner ? note->partner : change;
    sides->baseline_is_gone = !find_baseline(files, origin, &sides->old);
    sides->file = (patch_file){change->path, .after = side_of(&change->after, &sides->new)};
    if (!sides->baseline_is_gone) {
        sides->file.before = side_of(&origin->before, &sides->old);
        sides->file.old_path = note->partner ? origin->path : NULL;
        sides->file.similarity = note->similarity;
    }
    return change->after.kind == OS_FILE ? draft_open_new(files, change, &sides->new.file) : SB_OK;
}

void sides_close(change_sides *sides)
{
    os_close(&sides->old.file);
    os_close(&sides->new.file);
}
