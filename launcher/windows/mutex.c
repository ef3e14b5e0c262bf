#include "launcher/windows/mutex.h"

// An elevated launcher's mutex gives the others in its session no more than the right to wait.
sb_error mutex_take(const char *name, HANDLE *mutex)
{
    SB_SCOPED_ARENA arena = {0};
    const wchar_t *full = windows_wide(&arena, arena_format(&arena, "Local\\ycode-sandbox-%s", name));
    HANDLE opened = CreateMutexExW(NULL, full, 0, SYNCHRONIZE);
    WINDOWS_TRY(opened, "create", "a mutex");
    if (WaitForSingleObject(opened, INFINITE) == WAIT_FAILED) {
        sb_error error = windows_error("wait for", "a mutex");
        CloseHandle(opened);
        return error;
    }
    *mutex = opened;
    return SB_OK;
}

void mutex_release(HANDLE *mutex)
{
    if (!*mutex)
        return;
    ReleaseMutex(*mutex);
    CloseHandle(*mutex);
}
