#include "common/git/stand_in.h"

#include "common/base/digest.h"
#include "common/base/text.h"
#include "common/git/layout.h"
#include "common/paths/git_credentials.h"
#include "common/paths/path.h"

bool git_load_small(os_file file, sb_buffer *content)
{
    size_t got;
    if (os_read_at(file, 0, buffer_reserve(content, SB_STAND_IN_MAX + 1), SB_STAND_IN_MAX + 1, &got))
        return false;
    buffer_resize(content, got);
    return got <= SB_STAND_IN_MAX;
}

bool git_equals_stand_in(os_file file, const sb_change *change)
{
    SB_SCOPED_BUFFER real = {0}, clean = {0};
    if (change->before.kind != OS_FILE || !git_load_small(file, &real))
        return false;
    bool stripped = git_inner_path(change->path) && git_credentials_remove(buffer_bytes(&real), &clean);
    sb_digest digest = digest_pair(buffer_bytes(stripped ? &clean : &real), bytes_of(""));
    return bytes_equal(digest_bytes(&digest), change->before.digest);
}

bool git_stand_in_holds(parent_cursor *workspace, const sb_change *change)
{
    SB_SCOPED_ARENA arena = {0};
    OS_SCOPED os_file file = OS_NONE;
    const char *name = path_name(change->path), *target;
    os_dir parent;
    os_status now;
    // An edit of the configuration or a reflog is an ordinary conflict, and so is anything in a directory's
    // way.
    if (git_is_config(change->path))
        return change->after.kind == OS_FILE;
    if (change->before.kind == OS_DIRECTORY || git_is_reflog(change->path))
        return true;
    if (cursor_status(workspace, change->path, &parent, &now))
        return false;
    if (now.kind == OS_SYMLINK)
        return !os_read_link(&arena, parent, name, &target) && text_equal(target, change->before.target);
    return now.kind == OS_ABSENT ||
           (!os_open_file(parent, name, &file, &now) && git_equals_stand_in(file, change));
}
