#include "fsreader/diff.h"

#include "common/base/text.h"
#include "common/store/checkpoints.h"
#include "common/store/draft_files.h"
#include "fsreader/patch.h"

#include <string.h>

enum { GIT_FILE = 0100644, GIT_EXECUTABLE = 0100755, GIT_SYMLINK = 0120000 };

// Where one side's bytes are.
typedef struct {
    const char *target;
    os_file file; // borrowed
    uint64_t start;
} source;

typedef struct {
    sb_channel *peer;
    bool brief_binary;
    draft_files *files;
} differ;

static sb_error read_source(void *context, uint64_t offset, void *into, size_t size)
{
    const source *from = context;
    size_t got = size;
    if (from->file != OS_NONE)
        SB_TRY(os_read_at(from->file, from->start + offset, into, size, &got));
    else if (size)
        memcpy(into, from->target + offset, size);
    return got == size ? SB_OK : error_new(SB_DAMAGED, "a file is shorter than it was");
}

static sb_error send_piece(void *peer, sb_bytes piece)
{
    return SB_SEND((sb_channel *)peer, &(sb_patch_piece){piece});
}

static patch_side side_of(const sb_file_state *state, source *from)
{
    if (state->kind == OS_SYMLINK)
        return (patch_side){GIT_SYMLINK, strlen(state->target), read_source, from};
    if (state->kind == OS_FILE)
        return (patch_side){state->mode & 0100 ? GIT_EXECUTABLE : GIT_FILE, state->size, read_source, from};
    return (patch_side){0};
}

// A baseline that the draft did not keep can be shown only while the workspace still holds it.
static bool find_baseline(differ *self, const sb_change *change, os_file *opened, source *old)
{
    *old = (source){change->before.target, OS_NONE, 0};
    if (change->stale || change->before.kind != OS_FILE || !change->before.size)
        return !change->stale || change->before.kind == OS_DIRECTORY;
    bool found = !draft_open_old(self->files, change, opened, &old->start);
    old->file = *opened;
    return found;
}

// `git apply` passes over what stands between two files' patches.
static SB_RESULT say_baseline_is_gone(differ *self, const char *path)
{
    SB_SCOPED_ARENA arena = {0};
    const char *line =
        arena_format(&arena, "# %s: its baseline is gone or unreadable, so only the draft's side is shown\n",
                     text_escaped(&arena, path));
    return send_piece(self->peer, bytes_of(line));
}

static SB_RESULT show_change(differ *self, const sb_change *change)
{
    OS_SCOPED os_file old_file = OS_NONE, new_file = OS_NONE;
    source old, new = {change->after.target, OS_NONE, 0};
    patch_file file = {change->path, side_of(&change->before, &old), side_of(&change->after, &new),
                       self->brief_binary};
    if (!find_baseline(self, change, &old_file, &old)) {
        SB_TRY(say_baseline_is_gone(self, change->path));
        file.before = (patch_side){0};
    }
    if (change->after.kind == OS_FILE) {
        SB_TRY(draft_open_new(self->files, change, &new_file));
        new.file = new_file;
    }
    return file.before.mode || file.after.mode ? patch_write(&file, send_piece, self->peer) : SB_OK;
}

static SB_RESULT show_all(const sb_call *call, const sb_draft *draft)
{
    const sb_reader *reader = call->role;
    SCOPED_FILES files = draft_files_of(draft->dir, reader->site.workspace);
    differ self = {call->peer, ((const sb_show_diff *)call->request)->brief_binary, &files};
    SB_EACH(change, draft->changes)
        SB_TRY(show_change(&self, change));
    return SB_OK;
}

sb_error diff_show(const sb_call *call)
{
    const sb_reader *reader = call->role;
    SCOPED_DRAFT draft = NO_DRAFT;
    SB_TRY(draft_find(call->arena, &reader->site, reader->drafts,
                      ((const sb_show_diff *)call->request)->draft, &draft));
    SB_TRY(draft_read(call->arena, &draft, true));
    SB_TRY(checkpoint_narrow(call->arena, &draft, ((const sb_show_diff *)call->request)->checkpoint));
    return draft_damaged(&draft, show_all(call, &draft));
}
