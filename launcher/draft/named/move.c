#include "launcher/draft/named/move.h"

#include "common/os/file.h"
#include "common/paths/path.h"

#define UNFINISHED PATH_RESERVED_PREFIX "moving"

static SB_RESULT copy_aside(os_file source, const os_status *status, os_dir to_dir)
{
    OS_SCOPED os_file copy = OS_NONE;
    SB_TRY(os_remove(to_dir, UNFINISHED, OS_FILE));
    SB_TRY(os_create_file(to_dir, UNFINISHED, &copy));
    SB_TRY(os_copy_content(source, copy, status->size));
    SB_TRY(os_set_mode(copy, status->mode));
    SB_TRY(os_set_time(copy, status->mtime));
    return os_flush(copy);
}

sb_error move_file(os_dir from_dir, const char *from, os_dir to_dir, const char *to)
{
    sb_error error = os_publish_no_replace(from_dir, from, to_dir, to);
    if (!error_is(error, SB_CROSS_DEVICE))
        return error;
    OS_SCOPED os_file source = OS_NONE;
    os_status status, target;
    SB_TRY(os_open_file(from_dir, from, &source, &status));
    SB_TRY(os_status_at(to_dir, to, &target));
    if (target.kind != OS_ABSENT)
        return error_new(SB_EXISTS, "%s exists", to);
    SB_TRY(copy_aside(source, &status, to_dir));
    SB_TRY(os_publish_replacing(to_dir, UNFINISHED, to));
    SB_TRY(os_flush(to_dir));
    return os_remove(from_dir, from, OS_FILE);
}

sb_error move_tree(os_dir from_dir, const char *name, os_dir to_dir, const copy_hook *hook)
{
    sb_error error = os_publish_no_replace(from_dir, name, to_dir, name);
    return error_is(error, SB_CROSS_DEVICE) ? tree_copy(from_dir, name, to_dir, hook) : error;
}
