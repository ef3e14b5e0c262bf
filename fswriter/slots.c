// Where a pass has its slots. A rename cannot cross mounts, so they are in the pass's store only if that
// shares one with all that it touches. Otherwise the workspace, the second root and each mount get a reserved
// directory, which ends with the pass.
#include "common/base/text.h"
#include "common/git/layout.h"
#include "common/os/attributes.h"
#include "common/os/volume.h"
#include "common/paths/path.h"
#include "fswriter/mounts.h"
#include "fswriter/phases.h"

#include <string.h>

const char *local_slots_name(sb_arena *arena, const sb_transaction *record)
{
    return arena_format(arena, PATH_RESERVED_PREFIX "%s", store_name(arena, record, record->pass));
}

// OS_NONE unless the pass reaches into the second root, and that is still there.
static os_dir second_root(const sb_pass *pass)
{
    const site_git_root *root = &pass->session->writer->site.git_root;
    return root->path && pass->record.git_root && text_equal(root->id, pass->record.git_root) ? root->dir
                                                                                              : OS_NONE;
}

bool slots_must_be_local(const sb_pass *pass)
{
    os_dir shelf = pass->session->shelf, root = second_root(pass);
    return pass->record.mounts.count || !os_same_mount(pass->workspace, shelf) ||
           (root != OS_NONE && !os_same_mount(root, shelf));
}

const slot_root *slot_root_of(const sb_pass *pass, const sb_operation *op)
{
    const slot_root *deepest = NULL;
    SB_EACH(root, pass->roots)
        if (path_below(root->path, op->path) && (!deepest || strlen(root->path) > strlen(deepest->path)))
            deepest = root;
    return deepest;
}

os_dir slots_of(const sb_pass *pass, const sb_operation *op)
{
    const slot_root *root = slot_root_of(pass, op);
    return root ? root->slots : pass->slots;
}

static SB_RESULT open_roots(sb_pass *pass)
{
    if (pass->record.git_root && *pass->record.git_root) {
        slot_root root = {GIT_DIR, OS_NONE, OS_NONE};
        if (second_root(pass) != OS_NONE)
            SB_TRY(os_open_beneath(second_root(pass), "", &root.dir));
        SB_PUSH(pass->arena, &pass->roots, root);
    }
    return mounts_open(pass);
}

// Whatever the parent passes on would otherwise reach every file that is staged in it.
static SB_RESULT make_plain_directory(os_dir parent, const char *name, os_dir *dir)
{
    SB_TRY(os_make_dir(parent, name));
    SB_TRY(os_open_beneath(parent, name, dir));
    SB_TRY(os_clear_attributes(*dir));
    return os_set_mode(*dir, 0700);
}

sb_error slots_make(sb_pass *pass)
{
    const char *name = store_name(pass->arena, &pass->record, pass->record.pass);
    // Power loss can take an unflushed record and leave its directory, with only staged files in it.
    SB_TRY(tree_remove(pass->session->shelf, name));
    SB_TRY(make_plain_directory(pass->session->shelf, name, &pass->store));
    if (!pass->record.local_slots)
        return os_open_beneath(pass->store, "", &pass->slots);
    name = local_slots_name(pass->arena, &pass->record);
    SB_TRY(make_plain_directory(pass->workspace, name, &pass->slots));
    SB_TRY(open_roots(pass));
    SB_EACH(root, pass->roots) {
        if (root->dir == OS_NONE)
            return error_new(SB_WORKSPACE_REPLACED, "%s is no longer the same directory", root->path);
        sb_error error = make_plain_directory(root->dir, name, &root->slots);
        if (error)
            return error_remedy(error_wrap(error, error->code,
                                           "changes in %s need a temporary directory at its top", root->path),
                                "Nothing was changed. See that it is writable and has room, or commit the "
                                "rest with --except.");
    }
    return SB_OK;
}

sb_error slots_open(sb_pass *pass)
{
    if (!pass->record.local_slots)
        return pass->store == OS_NONE ? SB_OK : os_open_beneath(pass->store, "", &pass->slots);
    const char *name = local_slots_name(pass->arena, &pass->record);
    SB_TRY(open_roots(pass));
    SB_EACH(root, pass->roots)
        if (root->dir != OS_NONE)
            SB_TRY(error_unless(os_open_beneath(root->dir, name, &root->slots), SB_NOT_FOUND));
    return error_unless(os_open_beneath(pass->workspace, name, &pass->slots), SB_NOT_FOUND);
}

void slots_close(sb_pass *pass)
{
    os_close(&pass->store);
    os_close(&pass->slots);
    SB_EACH(root, pass->roots) {
        os_close(&root->dir);
        os_close(&root->slots);
    }
    pass->roots.count = 0;
}

sb_error slots_flush(const sb_pass *pass)
{
    SB_EACH(root, pass->roots)
        if (root->slots != OS_NONE)
            SB_TRY(os_flush(root->slots));
    return pass->slots == OS_NONE ? SB_OK : os_flush(pass->slots);
}

sb_error local_slots_flush_names(const sb_pass *pass)
{
    if (!pass->record.local_slots)
        return SB_OK;
    SB_EACH(root, pass->roots)
        if (root->slots != OS_NONE)
            SB_TRY(os_flush(root->dir));
    return os_flush(pass->workspace);
}

static SB_RESULT remove_from(const sb_pass *pass, os_dir dir, bool with_content)
{
    const char *name = local_slots_name(pass->arena, &pass->record);
    return with_content ? tree_remove(dir, name) : os_remove(dir, name, OS_DIRECTORY);
}

sb_error local_slots_remove(const sb_pass *pass, bool with_content)
{
    sb_error first = pass->record.local_slots ? remove_from(pass, pass->workspace, with_content) : SB_OK;
    SB_EACH(root, pass->roots) {
        // A read-only file system refuses to remove even what it does not have.
        sb_error error = root->slots == OS_NONE ? SB_OK : remove_from(pass, root->dir, with_content);
        first = first ? first : error;
    }
    return first;
}
