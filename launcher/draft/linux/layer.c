#include "launcher/draft/layer.h"

#include "common/os/linux/native.h"
#include "common/paths/path.h"
#include "launcher/linux/system_trees.h"

#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/xattr.h>

sb_error layer_is_removal(os_dir dir, const char *name, bool *removal)
{
    struct stat status;
    LINUX_TRY(fstatat(dir, name, &status, AT_SYMLINK_NOFOLLOW), "examine", name);
    *removal = S_ISCHR(status.st_mode) && status.st_rdev == 0;
    return SB_OK;
}

sb_error layer_mark_removal(os_dir dir, const char *name)
{
    LINUX_TRY(mknodat(dir, name, S_IFCHR, 0), "mark as removed", name);
    return SB_OK;
}

sb_error layer_is_replacement(os_dir dir, bool *replacement)
{
    char value = 0;
    if (fgetxattr(dir, "user.overlay.opaque", &value, 1) < 0 && errno != ENODATA && errno != EOPNOTSUPP)
        return linux_error("examine", "a directory of the draft");
    *replacement = value == 'y';
    return SB_OK;
}

bool layer_shows_system_path(const char *path)
{
    for (size_t i = 0; i < SB_COUNT(system_trees); i++)
        if (path_below(system_trees[i], path))
            return true;
    return path_below(OPTIONAL_TREE, path) || strcmp(path, "/dev/null") == 0;
}
