#include "common/store/tree_copy.h"

#include "common/os/file.h"
#include "common/store/tree.h"

typedef struct {
    const copy_hook *hook;
    dir_trail made;
    SB_LIST(os_status) originals; // of the directories in the trail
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

static SB_RESULT show(const duplication *self, os_dir dir, const char *name, const os_status *status)
{
    return self->hook ? self->hook->see(self->hook->context, dir, trail_top(&self->made), name, status)
                      : SB_OK;
}

static SB_RESULT arrive(void *context, os_dir dir, const os_entry *entry, bool *enter)
{
    duplication *self = context;
    os_dir to = trail_top(&self->made);
    os_status status;
    SB_TRY(os_status_at(dir, entry->name, &status));
    if (status.kind != OS_DIRECTORY)
        SB_TRY(show(self, dir, entry->name, &status));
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
    SB_PUSH(&self->made.arena, &self->originals, status);
    SB_TRY(os_make_dir(to, entry->name));
    SB_TRY(show(self, dir, entry->name, &status));
    return trail_enter(&self->made, entry->name);
}

static SB_RESULT leave(void *context, os_dir dir, const char *name)
{
    duplication *self = context;
    (void)dir;
    SB_TRY(trail_leave(&self->made));
    const os_status *original = &self->originals.items[--self->originals.count];
    SB_TRY(os_set_time_at(trail_top(&self->made), name, original->mtime));
    return os_set_mode_at(trail_top(&self->made), name, original->mode);
}

sb_error tree_copy(os_dir from, const char *name, os_dir to, const copy_hook *hook)
{
    duplication self = {hook, .made.root = to};
    sb_error error = tree_walk(from, name, &(tree_visitor){&self, arrive, leave});
    trail_release(&self.made);
    return error;
}
