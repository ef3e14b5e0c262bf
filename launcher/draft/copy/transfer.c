#include "launcher/draft/copy/transfer.h"

#include "common/os/file.h"
#include "common/store/tree.h"
#include "launcher/draft/layer.h"

typedef struct {
    dir_trail made;
    SB_LIST(uint32_t) modes; // of the directories in the trail
} duplication;

static SB_RESULT duplicate_file(os_dir from, os_dir to, const char *name, const os_status *status)
{
    OS_SCOPED os_file original = OS_NONE, file = OS_NONE;
    os_status opened;
    SB_TRY(os_open_file(from, name, &original, &opened));
    SB_TRY(os_create_file(to, name, &file));
    SB_TRY(os_copy_content(original, file, opened.size));
    SB_TRY(os_set_time(file, status->mtime));
    return os_set_mode(file, status->mode);
}

static SB_RESULT duplicate_link(os_dir from, os_dir to, const char *name)
{
    SB_SCOPED_ARENA arena = {0};
    const char *target;
    SB_TRY(os_read_link(&arena, from, name, &target));
    return os_make_link(to, name, target);
}

static SB_RESULT arrive(void *context, os_dir dir, const os_entry *entry, bool *enter)
{
    duplication *self = context;
    os_dir to = trail_top(&self->made);
    os_status status;
    SB_TRY(os_status_at(dir, entry->name, &status));
    if (status.kind == OS_SYMLINK)
        return duplicate_link(dir, to, entry->name);
    if (status.kind != OS_FILE && status.kind != OS_DIRECTORY)
        return SB_OK;
    uint32_t needed = status.kind == OS_FILE ? 0400 : 0500;
    bool shut = (status.mode & needed) != needed;
    if (shut)
        SB_TRY(os_set_mode_at(dir, entry->name, status.mode | needed));
    if (status.kind == OS_FILE) {
        SB_TRY(duplicate_file(dir, to, entry->name, &status));
        return shut ? os_set_mode_at(dir, entry->name, status.mode) : SB_OK; // for its other names
    }
    *enter = true;
    SB_PUSH(&self->made.arena, &self->modes, status.mode);
    SB_TRY(os_make_dir(to, entry->name));
    return trail_enter(&self->made, entry->name);
}

static SB_RESULT leave(void *context, os_dir dir, const char *name)
{
    duplication *self = context;
    (void)dir;
    SB_TRY(trail_leave(&self->made));
    return os_set_mode_at(trail_top(&self->made), name, self->modes.items[--self->modes.count]);
}

sb_error transfer_by_copy(os_dir view, os_dir draft, const char *name)
{
    duplication self = {.made.root = draft};
    sb_error error = tree_walk(view, name, &(tree_visitor){&self, arrive, leave});
    trail_release(&self.made);
    return error ? error : tree_remove(view, name);
}

// To get another parent, a directory has to be writable.
static SB_RESULT move(os_dir view, os_dir draft, const os_entry *entry)
{
    os_status status = {.mode = 0700};
    if (entry->kind == OS_DIRECTORY)
        SB_TRY(os_status_at(view, entry->name, &status));
    if (status.mode & 0200)
        return os_publish_no_replace(view, entry->name, draft, entry->name);
    SB_TRY(os_set_mode_at(view, entry->name, 0700));
    sb_error error = os_publish_no_replace(view, entry->name, draft, entry->name);
    SB_TRY(os_set_mode_at(error ? view : draft, entry->name, status.mode));
    return error;
}

// Landlock's first ABI refuses a rename to another directory, as if that were another file system.
sb_error transfer(os_dir view, os_dir draft, const os_entry *entry)
{
    if (layer_grants_follow_files())
        return transfer_by_copy(view, draft, entry->name);
    sb_error error = move(view, draft, entry);
    return error_is(error, SB_CROSS_DEVICE) ? transfer_by_copy(view, draft, entry->name) : error;
}
