// The console's requests to end, under the numbers that signals have elsewhere.
#include "common/os/process.h"
#include "common/os/stream.h"
#include "common/os/terminal.h"
#include "common/os/windows/native.h"

enum { HANG_UP = 1, INTERRUPT = 2, QUIT = 3, RESIZE_POLL_MS = 200 };

static _Atomic os_handle posted = OS_NONE;

static void post(int event)
{
    if (posted != OS_NONE)
        sb_ignore(os_send(posted, (sb_bytes){(const uint8_t *)&event, sizeof event}));
}

// After any but the two keys, Windows ends the process as soon as this returns, or in a few seconds.
static BOOL WINAPI hear(DWORD request)
{
    post(request == CTRL_C_EVENT ? INTERRUPT : request == CTRL_BREAK_EVENT ? QUIT : HANG_UP);
    if (request != CTRL_C_EVENT && request != CTRL_BREAK_EVENT)
        Sleep(INFINITE);
    return TRUE;
}

// A new size is announced only among the keys, which are another process's to read.
static DWORD WINAPI watch_size(void *unused)
{
    (void)unused;
    uint64_t rows = 0, columns = 0;
    for (os_terminal_size(os_inherited(1), &rows, &columns); columns; Sleep(RESIZE_POLL_MS)) {
        uint64_t old_rows = rows, old_columns = columns;
        os_terminal_size(os_inherited(1), &rows, &columns);
        if (rows != old_rows || columns != old_columns)
            post(OS_EVENT_RESIZE);
    }
    return 0;
}

sb_error os_watch_events(os_handle *events)
{
    os_handle writing;
    SB_TRY(os_pipe(events, &writing));
    bool first = posted == OS_NONE;
    posted = writing;
    os_defer_signals();
    WINDOWS_SCOPED HANDLE watcher =
        first && os_is_terminal(os_inherited(1)) ? CreateThread(NULL, 0, watch_size, NULL, 0, NULL) : NULL;
    (void)watcher;
    return SB_OK;
}

sb_error os_next_event(os_handle events, int *event)
{
    size_t got;
    return os_receive(events, event, sizeof *event, &got);
}

void os_defer_signals(void)
{
    SetConsoleCtrlHandler(hear, TRUE);
}
