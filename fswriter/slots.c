// Where a pass has its slots. A rename cannot cross mounts, so they are in the pass's store only if that
// shares one with every root. Otherwise each root gets a reserved directory, which ends with the pass.
#include "common/base/text.h"
#include "common/git/layout.h"
#include "common/os/attributes.h"
#include "common/os/volume.h"
#include "common/paths/path.h"
#include "fswriter/phases.h"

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
    return !os_same_mount(pass->workspace, shelf) || (root != OS_NONE && !os_same_mount(root, shelf));
}

bool slot_is_in_second_root(const sb_pass *pass, const sb_operation *op)
{
    return pass->record.local_slots && pass->record.git_root && *pass->record.git_root &&
           path_below(GIT_DIR, op->path);
}

os_dir slots_of(const sb_pass *pass, const sb_operation *op)
{
    return slot_is_in_second_root(pass, op) ? pass->git_slots : pass->slots;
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
    return second_root(pass) == OS_NONE ? SB_OK
                                        : make_plain_directory(second_root(pass), name, &pass->git_slots);
}

sb_error slots_open(sb_pass *pass)
{
    if (!pass->record.local_slots)
        return pass->store == OS_NONE ? SB_OK : os_open_beneath(pass->store, "", &pass->slots);
    const char *name = local_slots_name(pass->arena, &pass->record);
    if (second_root(pass) != OS_NONE)
        SB_TRY(error_unless(os_open_beneath(second_root(pass), name, &pass->git_slots), SB_NOT_FOUND));
    return error_unless(os_open_beneath(pass->workspace, name, &pass->slots), SB_NOT_FOUND);
}

void slots_close(sb_pass *pass)
{
    os_close(&pass->store);
    os_close(&pass->slots);
    os_close(&pass->git_slots);
}

sb_error slots_flush(const sb_pass *pass)
{
    if (pass->git_slots != OS_NONE)
        SB_TRY(os_flush(pass->git_slots));
    return pass->slots == OS_NONE ? SB_OK : os_flush(pass->slots);
}

sb_error local_slots_flush_names(const sb_pass *pass)
{
    if (!pass->record.local_slots)
        return SB_OK;
    if (second_root(pass) != OS_NONE)
        SB_TRY(os_flush(second_root(pass)));
    return os_flush(pass->workspace);
}

sb_error local_slots_remove(const sb_pass *pass, bool with_content)
{
    const char *name = local_slots_name(pass->arena, &pass->record);
    const os_dir roots[] = {pass->workspace, second_root(pass)};
    sb_error first = SB_OK;
    for (size_t i = 0; pass->record.local_slots && i < SB_COUNT(roots) && roots[i] != OS_NONE; i++) {
        sb_error error = with_content ? tree_remove(roots[i], name) : os_remove(roots[i], name, OS_DIRECTORY);
        first = first ? first : error;
    }
    return first;
}
