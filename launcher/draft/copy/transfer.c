#include "launcher/draft/copy/transfer.h"

#include "common/store/tree.h"
#include "common/store/tree_copy.h"
#include "launcher/draft/layer.h"

sb_error transfer_by_copy(os_dir view, os_dir draft, const char *name)
{
    SB_TRY(tree_copy(view, name, draft, NULL));
    return tree_remove(view, name);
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
