#include "launcher/run/linux/exposure.h"

#include "common/base/text.h"
#include "common/paths/path.h"

#include <sys/stat.h>

sb_error exposure_of_path(sb_site *site, const char *path, sb_exposure *exposure)
{
    const char *real;
    struct stat status;
    *exposure = (sb_exposure){0};
    if (os_resolve(&site->arena, path, &real) || stat(real, &status) < 0 ||
        path_below(site->state_path, real) || path_below(site->workspace_path, real))
        return SB_OK;
    if (text_equal(real, "/") || text_equal(real, "/dev") || path_below("/proc", real) ||
        !(S_ISDIR(status.st_mode) || S_ISREG(status.st_mode)))
        return error_new(SB_POLICY, "%s cannot be exposed: name ordinary files and directories", path);
    *exposure = (sb_exposure){real, S_ISDIR(status.st_mode)};
    return SB_OK;
}

// Block devices hold every file there is, and a terminal may be the caller's own.
sb_error exposure_of_device(const char *path, sb_exposure *exposure)
{
    struct stat status;
    *exposure = (sb_exposure){0};
    if (lstat(path, &status) < 0)
        return SB_OK; // one policy may serve machines with and without it
    bool directory =
        S_ISDIR(status.st_mode) && !path_below("/dev/pts", path) && !path_below("/dev/shm", path);
    if (!directory &&
        (!S_ISCHR(status.st_mode) || path_below("/dev/pts", path) || text_equal(path, "/dev/console")))
        return error_new(SB_POLICY,
                         "devices cannot name %s: it has to be a character device, and no terminal", path);
    *exposure = (sb_exposure){path, directory};
    return SB_OK;
}
