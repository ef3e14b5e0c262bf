#include "fsreader/diff.h"

#include "common/base/text.h"
#include "common/paths/path.h"
#include "common/store/content.h"
#include "common/store/draft.h"
#include "common/store/tree.h"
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
    parent_cursor workspace;
    parent_cursor content;
    os_file baselines;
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
    if (change->baseline_end) {
        *old = (source){"", self->baselines, change->baseline_end - change->before.size};
        return self->baselines != OS_NONE;
    }
    os_dir parent;
    os_status now;
    if (cursor_parent(&self->workspace, change->path, &parent) ||
        os_open_file(parent, path_name(change->path), opened, &now))
        return false;
    old->file = *opened;
    return state_is_unchanged(&change->before, &now);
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
        os_dir parent;
        os_status status;
        SB_TRY(cursor_parent(&self->content, change->path, &parent));
        SB_TRY(os_open_file(parent, path_name(change->path), &new_file, &status));
        SB_TRY(draft_check_content(change, &status));
        new.file = new_file;
    }
    return file.before.mode || file.after.mode ? patch_write(&file, send_piece, self->peer) : SB_OK;
}

static SB_RESULT show_all(const sb_call *call, const sb_draft *draft)
{
    const sb_reader *reader = call->role;
    OS_SCOPED os_dir content = OS_NONE;
    OS_SCOPED os_file baselines = OS_NONE;
    os_status status;
    SB_TRY(os_open_beneath(draft->dir, DRAFT_CONTENT, &content));
    SB_TRY(error_unless(os_open_file(draft->dir, DRAFT_BASELINES, &baselines, &status), SB_NOT_FOUND));
    differ self = {call->peer, ((const sb_show_diff *)call->request)->brief_binary,
                   cursor_at(reader->site.workspace), cursor_at(content), baselines};
    sb_error error = SB_OK;
    for (size_t i = 0; i < draft->changes.count && !error; i++)
        error = show_change(&self, &draft->changes.items[i]);
    cursor_release(&self.workspace);
    cursor_release(&self.content);
    return error;
}

sb_error diff_show(const sb_call *call)
{
    const sb_reader *reader = call->role;
    SCOPED_DRAFT draft = NO_DRAFT;
    SB_TRY(draft_find(call->arena, &reader->site, reader->drafts,
                      ((const sb_show_diff *)call->request)->draft, &draft));
    SB_TRY(draft_read(call->arena, &draft, true));
    return draft_damaged(&draft, show_all(call, &draft));
}
