#include "common/os/windows/native.h"

#include "common/os/windows/lock.h"
#include "common/os/windows/nt.h"

#include <stdlib.h>

enum { DISK_QUOTA_EXCEEDED = 1295 }; // not in MinGW 10

static sb_code code_of(DWORD number)
{
    switch (number) {
    case ERROR_FILE_NOT_FOUND:
    case ERROR_PATH_NOT_FOUND:
    case ERROR_INVALID_DRIVE:
    case ERROR_DIRECTORY:
    case ERROR_CANT_RESOLVE_FILENAME:
        return SB_NOT_FOUND;
    case ERROR_FILE_EXISTS:
    case ERROR_ALREADY_EXISTS:
    case ERROR_DIR_NOT_EMPTY:
        return SB_EXISTS;
    case ERROR_ACCESS_DENIED:
    case ERROR_WRITE_PROTECT:
    case ERROR_PRIVILEGE_NOT_HELD:
        return SB_PERMISSION;
    case ERROR_DISK_FULL:
    case ERROR_HANDLE_DISK_FULL:
    case DISK_QUOTA_EXCEEDED:
        return SB_NO_SPACE;
    case ERROR_SHARING_VIOLATION:
    case ERROR_LOCK_VIOLATION:
    case ERROR_USER_MAPPED_FILE:
        return SB_BUSY;
    case ERROR_NOT_SAME_DEVICE:
        return SB_CROSS_DEVICE;
    case ERROR_NOT_SUPPORTED:
    case ERROR_INVALID_FUNCTION:
    case ERROR_CALL_NOT_IMPLEMENTED:
    case ERROR_TOO_MANY_LINKS:
        return SB_UNSUPPORTED;
    case ERROR_BROKEN_PIPE:
    case ERROR_NO_DATA:
    case ERROR_PIPE_NOT_CONNECTED:
        return SB_CLOSED;
    default:
        return SB_IO;
    }
}

static SB_RESULT described(DWORD number, const char *operation, const char *path)
{
    SB_SCOPED_ARENA arena = {0};
    wchar_t words[256];
    DWORD flags = FORMAT_MESSAGE_FROM_SYSTEM | FORMAT_MESSAGE_IGNORE_INSERTS | FORMAT_MESSAGE_MAX_WIDTH_MASK;
    DWORD count = FormatMessageW(flags, NULL, number, 0, words, SB_COUNT(words), NULL);
    while (count && (words[count - 1] <= ' ' || words[count - 1] == '.'))
        count--;
    sb_error error =
        error_native(code_of(number), operation, path, number,
                     count ? windows_text(&arena, words, count) : arena_format(&arena, "error %lu", number));
    return error->code == SB_UNSUPPORTED
               ? error_remedy(error, "Use a local NTFS volume, on Windows 10 version 1809 or later.")
               : error;
}

sb_error windows_error(const char *operation, const char *path)
{
    return described(GetLastError(), operation, path);
}

sb_error nt_error(NTSTATUS status, const char *operation, const char *path)
{
    // Win32 would call most of these "access denied".
    bool not_there = status == NT_DELETE_PENDING || status == NT_FILE_DELETED ||
                     status == NT_FILE_IS_A_DIRECTORY || status == NT_REPARSE_POINT_ENCOUNTERED;
    return described(not_there ? ERROR_FILE_NOT_FOUND : RtlNtStatusToDosError(status), operation, path);
}

void windows_close(HANDLE *handle)
{
    DWORD error = GetLastError();
    if (*handle && *handle != INVALID_HANDLE_VALUE)
        CloseHandle(*handle);
    *handle = NULL;
    SetLastError(error);
}

void os_close(os_handle *handle)
{
    if (*handle == OS_NONE)
        return;
    lock_release_all(*handle);
    CloseHandle(windows_handle(os_take(handle)));
}

static BOOL CALLBACK read_user(INIT_ONCE *once, void *user, void **unused)
{
    (void)once, (void)unused;
    WINDOWS_SCOPED HANDLE token = NULL;
    DWORD size;
    return OpenProcessToken(GetCurrentProcess(), TOKEN_QUERY, &token) &&
           GetTokenInformation(token, TokenUser, user, sizeof(TOKEN_USER) + SECURITY_MAX_SID_SIZE, &size);
}

PSID windows_user_sid(void)
{
    static INIT_ONCE once;
    static struct {
        TOKEN_USER user;
        BYTE sid[SECURITY_MAX_SID_SIZE];
    } known;
    if (!InitOnceExecuteOnce(&once, read_user, &known, NULL))
        abort();
    return known.user.User.Sid;
}
