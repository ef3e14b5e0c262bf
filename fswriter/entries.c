// What every phase needs of a pass's entries.
#include "common/os/system.h"
#include "common/paths/path.h"
#include "common/store/content.h"
#include "fswriter/phases.h"

#include <stdlib.h>
#include <string.h>

static int path_against_entry(const void *path, const void *entry)
{
    return path_compare(path, ((const pass_entry *)entry)->op.path);
}

pass_entry *pass_find(const sb_pass *pass, const char *path)
{
    return bsearch(path, pass->entries.items, pass->entries.count, sizeof(pass_entry), path_against_entry);
}

pass_entry *pass_parent(const sb_pass *pass, const pass_entry *entry)
{
    SB_SCOPED_BUFFER parent = {0};
    buffer_add(&parent, entry->op.path, path_parent_size(entry->op.path));
    return parent.size ? pass_find(pass, buffer_text(&parent)) : NULL;
}

static SB_RESULT conflict(const sb_pass *pass, sb_texts paths)
{
    bool commit = pass->record.action == ACTION_COMMIT;
    sb_error error = error_new(SB_CONFLICT, "%zu %s changed since the %s, or %s open for writing",
                               paths.count, paths.count == 1 ? "path has" : "paths have",
                               commit ? "run began" : "transaction", paths.count == 1 ? "is" : "are");
    error =
        commit
            ? error_remedy(error,
                           "Nothing was changed, and the draft is kept. `ysb merge` joins its text changes "
                           "with your edits; `ysb commit --except PATH` commits the rest.")
            : error_remedy(error,
                           "Nothing was changed. Undo later transactions or your own edits to them first.");
    return error_about(error, paths);
}

sb_error pass_conflicts(const sb_pass *pass)
{
    sb_texts paths = {0};
    SB_EACH(entry, pass->entries)
        if (entry->conflicts)
            SB_PUSH(pass->arena, &paths, entry->op.path);
    return paths.count ? conflict(pass, paths) : SB_OK;
}

sb_error entry_conflicts(const sb_pass *pass, const pass_entry *entry)
{
    return conflict(pass, (sb_texts){(const char *[]){entry->op.path}, 1, 1});
}

sb_error lost_race(const sb_pass *pass, const pass_entry *entry, sb_error error)
{
    bool raced = error_is(error, SB_NOT_FOUND) || error_is(error, SB_EXISTS) || error_is(error, SB_BUSY);
    return raced ? entry_conflicts(pass, entry) : error;
}

bool are_siblings(const sb_operation *one, const sb_operation *other)
{
    size_t size = path_parent_size(one->path);
    return size == path_parent_size(other->path) && memcmp(one->path, other->path, size) == 0;
}

bool is_as_planned(const sb_file_state *state, const os_status *status)
{
    sb_file_state opened = *state;
    opened.mode = opened_mode(state);
    return state_is_unchanged(state, status) || state_is_unchanged(&opened, status);
}

// An inode that has another name loses nothing with this one.
bool is_spare(const sb_file_state *state, const os_status *status)
{
    return is_as_planned(state, status) ||
           (status->kind != OS_DIRECTORY && status->links > 1 && state_is_same_inode(state, status));
}

sb_error hold_file(os_dir dir, const char *name, os_file *file, os_status *status, bool *leased)
{
    *leased = false;
    sb_error error = os_open_file(dir, name, file, status);
    if (!error)
        error = os_hold_off_writers(*file, leased);
    // A writer may have come and gone between the two.
    if (!error)
        return os_status_of(*file, status);
    os_close(file);
    return error->code == SB_BUSY || error->code == SB_NOT_FOUND ? SB_OK : error;
}

sb_error has_digest(os_file file, const sb_file_state *state, bool *same)
{
    sb_digest digest;
    SB_TRY(digest_file(file, state->size, &digest));
    *same = bytes_equal(digest_bytes(&digest), state->digest);
    return SB_OK;
}

sb_error is_empty_directory(os_dir dir, const char *name, bool *empty)
{
    SB_SCOPED_ARENA arena = {0};
    OS_SCOPED os_dir inner = OS_NONE;
    os_entries entries;
    SB_TRY(os_open_beneath(dir, name, &inner));
    SB_TRY(os_list(&arena, inner, &entries));
    *empty = entries.count == 0;
    return SB_OK;
}

typedef struct {
    sb_pass *pass;
    entry_work work;
} job;

static SB_RESULT work_on(void *context, size_t first, size_t end)
{
    const job *self = context;
    pass_worker worker = {
        self->pass, cursor_at(self->pass->workspace), cursor_at(self->pass->source),
        cursor_at(self->pass->slots),
        draft_files_of(self->pass->draft ? self->pass->draft->dir : OS_NONE, self->pass->workspace)};
    sb_error error = SB_OK;
    for (size_t i = first; i < end && !error; i++)
        error = self->work(&worker, &self->pass->entries.items[i]);
    cursor_release(&worker.workspace);
    cursor_release(&worker.source);
    cursor_release(&worker.slots);
    draft_files_release(&worker.files);
    return error;
}

sb_error pass_each(sb_pass *pass, unsigned threads, size_t batch, entry_work work)
{
    return os_parallel(threads, pass->entries.count, batch, work_on, &(job){pass, work});
}
