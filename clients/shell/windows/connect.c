#include "clients/shell/connect.h"

#include "common/os/windows/native.h"

enum { BUSY_WAIT_MS = 5000 };

sb_error connect_to_relay(const char *address, os_handle *stream)
{
    SB_SCOPED_ARENA arena = {0};
    const wchar_t *name = windows_wide(&arena, address);
    HANDLE pipe;
    // Another client may take the instance that was waited for.
    do
        pipe = CreateFileW(name, GENERIC_READ | GENERIC_WRITE, 0, NULL, OPEN_EXISTING, 0, NULL);
    while (pipe == INVALID_HANDLE_VALUE && GetLastError() == ERROR_PIPE_BUSY &&
           WaitNamedPipeW(name, BUSY_WAIT_MS));
    WINDOWS_TRY(pipe != INVALID_HANDLE_VALUE, "connect to", address);
    *stream = (os_handle)pipe;
    return SB_OK;
}
