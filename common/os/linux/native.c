#include "common/os/linux/native.h"

#include <string.h>

static sb_code code_of(int number)
{
    switch (number) {
    case ENOENT:
    case ENOTDIR:
    case ELOOP:
        return SB_NOT_FOUND;
    case EEXIST:
    case ENOTEMPTY:
        return SB_EXISTS;
    case EACCES:
    case EPERM:
    case EROFS:
        return SB_PERMISSION;
    case ENOSPC:
    case EDQUOT:
        return SB_NO_SPACE;
    case EAGAIN:
    case EBUSY:
        return SB_BUSY;
    case EXDEV:
        return SB_CROSS_DEVICE;
    case EOPNOTSUPP:
    case ENOSYS:
        return SB_UNSUPPORTED;
    case EPIPE:
    case ECONNRESET:
        return SB_CLOSED;
    default:
        return SB_IO;
    }
}

sb_error linux_error(const char *operation, const char *path)
{
    int number = errno;
    return error_native(code_of(number), operation, path, number, strerror(number));
}

void os_close(os_handle *handle)
{
    if (*handle != OS_NONE)
        close(os_take(handle));
}
