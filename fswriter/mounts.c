#include "fswriter/mounts.h"

#include "common/base/text.h"
#include "common/paths/path.h"
#include "fswriter/phases.h"

#include <string.h>

// Each takes two handles, and room in every journal record of the pass.
enum { MOUNTS_MAX = 128, MOUNTS_BYTES_MAX = 32 * 1024 };

// The record spells a mount as ID/PATH.
static const char *path_of(const char *mount)
{
    return mount + strcspn(mount, "/") + (strchr(mount, '/') != NULL);
}

// Leaves OS_NONE and NULL if there is no such directory.
static SB_RESULT identify(const sb_pass *pass, const char *path, os_dir *dir, const char **mount)
{
    const char *id;
    *mount = NULL;
    sb_error error = tree_open(pass->workspace, path, dir);
    if (error)
        return error_unless(error_unless(error, SB_NOT_FOUND), SB_PERMISSION);
    error = site_identify(pass->arena, *dir, &id);
    if (error)
        return error_wrap(error, error->code, "%s is mounted in the workspace", path);
    *mount = path_join(pass->arena, id, path);
    return SB_OK;
}

static SB_RESULT open_same(const sb_pass *pass, const char *mount, os_dir *dir)
{
    OS_SCOPED os_dir found = OS_NONE;
    const char *present;
    SB_TRY(identify(pass, path_of(mount), &found, &present));
    *dir = present && text_equal(present, mount) ? os_take(&found) : OS_NONE;
    return SB_OK;
}

// Looks once for each run of siblings.
typedef struct {
    sb_buffer directory;
    size_t mount_size;
} locator;

static void locator_release(locator *self)
{
    buffer_release(&self->directory);
}

#define SCOPED_LOCATOR __attribute__((cleanup(locator_release))) locator

// How much of its path names the mount that an operation works in; 0 for a root's own.
static size_t locate(const sb_pass *pass, locator *self, const sb_operation *op)
{
    bool in_place = op->from.kind == OS_DIRECTORY && op->to.kind == OS_DIRECTORY;
    sb_bytes wanted = {(const uint8_t *)op->path, in_place ? strlen(op->path) : path_parent_size(op->path)};
    if (!bytes_equal(wanted, buffer_bytes(&self->directory))) {
        buffer_resize(&self->directory, 0);
        buffer_add(&self->directory, wanted.data, wanted.size);
        self->mount_size = tree_find_mount(pass->workspace, buffer_text(&self->directory));
    }
    return self->mount_size;
}

static bool is_at(const char *path, const sb_operation *op, size_t size)
{
    return strlen(path) == size && memcmp(path, op->path, size) == 0;
}

static bool is_listed(sb_texts mounts, const sb_operation *op, size_t size)
{
    SB_EACH(mount, mounts)
        if (is_at(path_of(*mount), op, size))
            return true;
    return false;
}

static SB_RESULT check_earlier_mounts(const sb_pass *pass)
{
    SB_EACH(mount, pass->record.mounts) {
        OS_SCOPED os_dir dir = OS_NONE;
        SB_TRY(open_same(pass, *mount, &dir));
        if (dir == OS_NONE)
            return error_remedy(error_new(SB_WORKSPACE_REPLACED,
                                          "the file system that transaction %s changed is no longer at %s",
                                          pass->record.info.id, path_of(*mount)),
                                "Nothing was changed. Mount it there again.");
    }
    return SB_OK;
}

sb_error mounts_find(sb_pass *pass)
{
    SB_TRY(check_earlier_mounts(pass));
    SCOPED_LOCATOR where = {0};
    sb_texts mounts = {0};
    size_t bytes = 0;
    SB_EACH(entry, pass->entries) {
        size_t size = locate(pass, &where, &entry->op);
        if (!size || is_listed(mounts, &entry->op, size))
            continue;
        OS_SCOPED os_dir dir = OS_NONE;
        const char *mount;
        SB_TRY(identify(pass, arena_copy(pass->arena, entry->op.path, size), &dir, &mount));
        if (!mount)
            return entry_conflicts(pass, entry);
        SB_PUSH(pass->arena, &mounts, mount);
        bytes += strlen(mount);
        if (mounts.count > MOUNTS_MAX || bytes > MOUNTS_BYTES_MAX)
            return error_remedy(
                error_new(SB_LIMIT, "the changes reach into more mounts than one transaction can hold"),
                "Commit them in parts, with --only.");
    }
    pass->record.mounts = mounts;
    return SB_OK;
}

sb_error mounts_open(sb_pass *pass)
{
    SB_EACH(mount, pass->record.mounts) {
        slot_root root = {path_of(*mount), OS_NONE, OS_NONE, .is_mount = true};
        SB_TRY(open_same(pass, *mount, &root.dir));
        SB_PUSH(pass->arena, &pass->roots, root);
    }
    return SB_OK;
}

void mounts_mark_moved(sb_pass *pass)
{
    SCOPED_LOCATOR where = {0};
    SB_EACH(entry, pass->entries) {
        const slot_root *root = slot_root_of(pass, &entry->op);
        bool in_mount = root && root->is_mount;
        size_t size = locate(pass, &where, &entry->op);
        // What is only opened up may be a mount point, or lie behind one that the pass never got to see.
        entry->out_of_reach = (in_mount && root->dir == OS_NONE) ||
                              (!entry->op.passing && !is_at(in_mount ? root->path : "", &entry->op, size));
    }
}

sb_error mounts_confirm(sb_pass *pass)
{
    mounts_mark_moved(pass);
    SB_EACH(entry, pass->entries)
        if (entry->out_of_reach)
            return error_remedy(error_new(SB_CROSS_DEVICE,
                                          "%s is in a mount behind a directory that you cannot read",
                                          entry->op.path),
                                "Commit the rest with --except.");
    return SB_OK;
}

// Its slots have to be removed from it after its mode is set.
sb_error mounts_check_target(const sb_operation *op, const os_status *now)
{
    if (!now->mounted || (!operation_swaps(op) && (op->to.mode & 0700) == 0700))
        return SB_OK;
    sb_error error = error_new(SB_CROSS_DEVICE, "%s is a mount point, and cannot be %s", op->path,
                               operation_swaps(op) ? "replaced or removed" : "made read-only");
    return error_about(
        error_remedy(error, "Nothing was changed. Unmount it, or commit the rest with --except."),
        (sb_texts){(const char *[]){op->path}, 1, 1});
}
