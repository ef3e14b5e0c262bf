#include "launcher/windows/drive.h"

#include "launcher/windows/mutex.h"

// Without a broadcast, Explorer and AutoPlay take no notice.
#define QUIETLY (DDD_RAW_TARGET_PATH | DDD_NO_BROADCAST_SYSTEM)

sb_error drive_take_mutex(HANDLE *mutex)
{
    return mutex_take("drives", mutex);
}

// From the end, since Windows gives new disks the first free letter.
sb_error drive_find_free(sb_arena *arena, const char **drive)
{
    for (wchar_t name[] = L"Z:", target[MAX_PATH]; name[0] > L'C'; name[0]--) {
        if (QueryDosDeviceW(name, target, MAX_PATH) || GetLastError() != ERROR_FILE_NOT_FOUND)
            continue;
        *drive = windows_text(arena, name, SIZE_MAX);
        return SB_OK;
    }
    return error_remedy(error_new(SB_BUSY, "no drive letter is free, and each run needs two"),
                        "Wait for other runs to end, or free a letter.");
}

static const wchar_t *target_of(sb_arena *arena, const char *directory)
{
    return windows_dos_path(arena, arena_format(arena, "/?\?/%s", directory));
}

sb_error drive_define(const char *drive, const char *directory)
{
    SB_SCOPED_ARENA arena = {0};
    WINDOWS_TRY(DefineDosDeviceW(QUIETLY, windows_wide(&arena, drive), target_of(&arena, directory)),
                "define", drive);
    return SB_OK;
}

sb_error drive_remove(const char *drive, const char *directory)
{
    SB_SCOPED_ARENA arena = {0};
    WINDOWS_TRY(DefineDosDeviceW(QUIETLY | DDD_REMOVE_DEFINITION | DDD_EXACT_MATCH_ON_REMOVE,
                                 windows_wide(&arena, drive), target_of(&arena, directory)) ||
                    GetLastError() == ERROR_FILE_NOT_FOUND,
                "remove", drive);
    return SB_OK;
}
