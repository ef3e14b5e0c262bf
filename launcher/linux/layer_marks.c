#include "launcher/layer_marks.h"

#include "common/os/linux/native.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <sys/xattr.h>

#define OPAQUE "user.overlay.opaque"

static SB_RESULT copy_opacity(os_dir from, os_dir to, const char *name)
{
    OS_SCOPED os_dir original = OS_NONE, copy = OS_NONE;
    char value;
    SB_TRY(os_open_beneath(from, name, &original));
    if (fgetxattr(original, OPAQUE, &value, 1) < 0)
        return errno == ENODATA || errno == EOPNOTSUPP ? SB_OK : linux_error("examine", name);
    SB_TRY(os_open_beneath(to, name, &copy));
    LINUX_TRY(fsetxattr(copy, OPAQUE, &value, 1, 0), "mark", name);
    return SB_OK;
}

sb_error layer_copy_marks(void *context, os_dir from, os_dir to, const char *name, const os_status *status)
{
    (void)context;
    struct stat special;
    if (status->kind == OS_DIRECTORY)
        return copy_opacity(from, to, name);
    if (status->kind == OS_SPECIAL) { // a whiteout, a socket or a FIFO
        LINUX_TRY(fstatat(from, name, &special, AT_SYMLINK_NOFOLLOW), "examine", name);
        LINUX_TRY(mknodat(to, name, special.st_mode, special.st_rdev), "create", name);
    }
    return SB_OK;
}
