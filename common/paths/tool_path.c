#include "common/paths/tool_path.h"

#include "common/os/names.h"
#include "common/paths/path.h"
#include "common/wire/messages.h"

#include <string.h>

#define SHOWN "%.1024s"

static SB_RESULT refuse(const char *path, const char *why, const char *remedy)
{
    return error_remedy(error_new(SB_DENIED, SHOWN " %s", path, why), "%s", remedy);
}

sb_error tool_path_refuse_hidden(const char *path)
{
    return error_remedy(error_new(SB_HIDDEN, SHOWN " is hidden", path),
                        "`ysb explain` names the rule; the policy's filesystem.allowRead exempts a path.");
}

sb_error tool_path_check_kind(const char *path, const os_status *status)
{
    if (status->kind == OS_SYMLINK)
        return refuse(path, "is a symlink", "Name the file that it leads to.");
    if (status->kind == OS_SPECIAL)
        return refuse(path,
                      os_has_symlinks ? "is neither a file nor a directory"
                                      : "is a reparse point, such as a link",
                      "Name a regular file.");
    if (status->kind == OS_FILE && status->links > 1)
        return refuse(path, "has several hard links", "Use a command, or replace it with a copy.");
    return status->kind == OS_ABSENT ? error_new(SB_NO_FILE, SHOWN " does not exist", path) : SB_OK;
}

sb_error tool_path_take(sb_arena *arena, os_dir workspace, sb_bytes sent, const char **path)
{
    *path = bytes_equal(sent, bytes_of(".")) ? "" : arena_copy(arena, sent.data, sent.size);
    bool whole = !sent.size || !memchr(sent.data, 0, sent.size);
    const char *portable = os_path_from_user(arena, *path);
    if (whole && sent.size <= SB_PATH_MAX && (!**path || path_is_valid(portable))) {
        SB_TRY(os_spell_as_stored(arena, workspace, portable, path));
        return **path && !path_is_valid(*path) ? tool_path_refuse_hidden(portable) : SB_OK;
    }
    const char *flaw = path_flaw(portable);
    if (flaw)
        return refuse(*path, arena_format(arena, "has a component that %s", flaw),
                      "Give the relative path of an ordinary file.");
    return refuse(*path, "is not a path in the workspace",
                  "Give a relative path, with no NUL and no empty, `.`, `..` or reserved component.");
}
