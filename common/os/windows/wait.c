// Windows has no poll for pipes. A read of no bytes ends when there is something to read, and takes nothing.
#include "common/os/stream.h"
#include "common/os/terminal.h"
#include "common/os/windows/console.h"
#include "common/os/windows/nt.h"

typedef struct {
    HANDLE pipe;
    HANDLE ended; // an event, or the thread that a pipe needs if it is not overlapped
    IO_STATUS_BLOCK io;
    char nothing;
} empty_read;

static bool is_ready(os_handle stream)
{
    DWORD waiting;
    switch (GetFileType(windows_handle(stream))) {
    case FILE_TYPE_PIPE:
        return !PeekNamedPipe(windows_handle(stream), NULL, 0, NULL, &waiting, NULL) || waiting;
    case FILE_TYPE_CHAR:
        return !os_is_terminal(stream) || console_has_keys(stream);
    case FILE_TYPE_DISK:
        return true;
    default:
        return WaitForSingleObject(windows_handle(stream), 0) != WAIT_TIMEOUT;
    }
}

static NTSTATUS read_nothing(empty_read *read, HANDLE event)
{
    return NtReadFile(read->pipe, event, NULL, NULL, &read->io, &read->nothing, 0, NULL, NULL);
}

static DWORD WINAPI read_nothing_and_end(void *read)
{
    read_nothing(read, NULL);
    return 0;
}

static SB_RESULT begin_read(empty_read *read)
{
    ULONG mode;
    NT_TRY(nt_query((os_handle)read->pipe, FileModeInformation, &mode, sizeof mode), "wait for", "a stream");
    bool overlapped = !(mode & (FILE_SYNCHRONOUS_IO_ALERT | FILE_SYNCHRONOUS_IO_NONALERT));
    read->ended = overlapped ? CreateEventW(NULL, TRUE, FALSE, NULL)
                             : CreateThread(NULL, 0, read_nothing_and_end, read, 0, NULL);
    WINDOWS_TRY(read->ended, "wait for", "a stream");
    if (overlapped && read_nothing(read, read->ended) != (NTSTATUS)STATUS_PENDING)
        SetEvent(read->ended);
    return SB_OK;
}

// A thread may not have begun its read when it is first told to stop.
static void end_read(empty_read *read)
{
    IO_STATUS_BLOCK io;
    for (DWORD pause = 0; read->ended && WaitForSingleObject(read->ended, pause) == WAIT_TIMEOUT; pause = 1)
        NtCancelIoFileEx(read->pipe, &read->io, &io);
    windows_close(&read->ended);
}

// Returns when it is worth looking again.
static SB_RESULT doze(const os_handle *streams, size_t count, DWORD timeout)
{
    empty_read reads[OS_WAIT_MAX] = {0};
    HANDLE wakers[OS_WAIT_MAX];
    DWORD used = 0;
    sb_error error = SB_OK;
    for (size_t i = 0; i < count && !error; i++) {
        if (streams[i] == OS_NONE)
            continue;
        empty_read *read = &reads[used];
        read->pipe = windows_handle(streams[i]);
        error = GetFileType(read->pipe) == FILE_TYPE_PIPE ? begin_read(read) : SB_OK;
        wakers[used++] = read->ended ? read->ended : read->pipe;
    }
    if (!used)
        Sleep(timeout);
    else if (!error && WaitForMultipleObjects(used, wakers, FALSE, timeout) == WAIT_FAILED)
        error = windows_error("wait for", "a stream");
    while (used)
        end_read(&reads[--used]);
    return error;
}

sb_error os_wait_readable(const os_handle *streams, size_t count, int timeout_ms, int *ready)
{
    int64_t deadline = os_elapsed() + timeout_ms * SB_MILLISECOND;
    count = SB_MIN(count, OS_WAIT_MAX);
    for (;;) {
        *ready = (int)count - 1;
        while (*ready >= 0 && (streams[*ready] == OS_NONE || !is_ready(streams[*ready])))
            --*ready;
        int64_t left = deadline - os_elapsed();
        if (*ready >= 0 || (timeout_ms != OS_FOREVER && left <= 0))
            return SB_OK;
        SB_TRY(
            doze(streams, count, timeout_ms == OS_FOREVER ? INFINITE : (DWORD)(left / SB_MILLISECOND + 1)));
    }
}
