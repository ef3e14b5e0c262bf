#include "maintain/windows/junction.h"

#include "common/os/windows/native.h"

#include <string.h>
#include <winioctl.h>

// The driver kit's REPARSE_DATA_BUFFER, for a mount point. Offsets and sizes are in bytes.
typedef struct {
    DWORD tag;
    WORD size, reserved;
    WORD target_at, target_size, shown_at, shown_size;
    wchar_t names[];
} mount_point;

sb_error junction_make(const char *path, const char *target)
{
    SB_SCOPED_ARENA arena = {0};
    const wchar_t *name = windows_long_path(&arena, path),
                  *to = windows_dos_path(&arena, arena_format(&arena, "/?\?/%s", target));
    WORD length = (WORD)(wcslen(to) * sizeof *to);
    DWORD size = sizeof(mount_point) + length + 2 * sizeof *to, unused;
    mount_point *point = arena_alloc(&arena, size);
    *point = (mount_point){IO_REPARSE_TAG_MOUNT_POINT, (WORD)(size - offsetof(mount_point, target_at)),
                           .target_size = length, .shown_at = length + sizeof *to};
    memcpy(point->names, to, length);
    WINDOWS_TRY(CreateDirectoryW(name, NULL), "create", path);
    WINDOWS_SCOPED HANDLE directory =
        CreateFileW(name, GENERIC_WRITE, 0, NULL, OPEN_EXISTING,
                    FILE_FLAG_BACKUP_SEMANTICS | FILE_FLAG_OPEN_REPARSE_POINT, NULL);
    WINDOWS_TRY(directory != INVALID_HANDLE_VALUE &&
                    DeviceIoControl(directory, FSCTL_SET_REPARSE_POINT, point, size, NULL, 0, &unused, NULL),
                "make a junction of", path);
    return SB_OK;
}
