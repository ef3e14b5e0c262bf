#include "launcher/run/windows/streams.h"

#include "common/os/stream.h"

enum { PIECE = 64 * 1024, STACK_SIZE = 256 * 1024, CANCEL_ATTEMPTS = 200, CANCEL_PAUSE_MS = 10 };

// The headers have only its Win32 twin, for which there is no import library.
LONG NTAPI NtCompareObjects(HANDLE first, HANDLE second);

command_streams streams_of(const os_handle callers[3])
{
    return (command_streams){{callers[0], OS_NONE}, {OS_NONE, callers[1]}, {OS_NONE, callers[2]}};
}

static SB_RESULT start_thread(LPTHREAD_START_ROUTINE work, void *argument, HANDLE *thread)
{
    *thread = CreateThread(NULL, STACK_SIZE, work, argument, STACK_SIZE_PARAM_IS_A_RESERVATION, NULL);
    WINDOWS_TRY(*thread, "start", "a thread");
    return SB_OK;
}

// If the caller has stopped reading, closing our end gives the command the broken pipe that it expects.
static DWORD WINAPI pump_output(void *argument)
{
    stream_relay *relay = argument;
    uint8_t piece[PIECE];
    size_t got;
    for (bool open = true; open && !os_receive(relay->from, piece, sizeof piece, &got) && got;) {
        excerpt_add(&relay->excerpt, (sb_bytes){piece, got});
        open = !os_send(relay->to, (sb_bytes){piece, got});
    }
    os_close(&relay->from);
    os_close(&relay->to);
    return 0;
}

// Closing a console's input would end the console. Its end of file is a key.
static DWORD WINAPI pump_input(void *argument)
{
    enum { INPUT, STOP };
    command_streams *streams = argument;
    stream_relay *relay = &streams->input;
    os_handle watched[] = {relay->from, (os_handle)streams->stop};
    uint8_t piece[PIECE];
    size_t got = 0;
    int ready = INPUT;
    while (relay->from != OS_NONE && !os_wait_readable(watched, SB_COUNT(watched), OS_FOREVER, &ready) &&
           ready == INPUT && !os_receive(relay->from, piece, sizeof piece, &got) && got &&
           !os_send(relay->to, (sb_bytes){piece, got})) {
    }
    if (!streams->console)
        os_close(&relay->to);
    else if (WaitForSingleObject(streams->stop, 0) == WAIT_TIMEOUT)
        sb_ignore(os_send(relay->to, bytes_of("\x1a\r")));
    return 0;
}

// Programs expect their standard streams not to be overlapped.
static SB_RESULT make_pipe(stream_relay *relay, bool is_input, HANDLE *inside)
{
    HANDLE reading, writing;
    WINDOWS_TRY(CreatePipe(&reading, &writing, NULL, PIECE), "create", "a pipe");
    *inside = is_input ? reading : writing;
    *(is_input ? &relay->to : &relay->from) = (os_handle)(is_input ? writing : reading);
    return SB_OK;
}

static COORD size_of(uint64_t rows, uint64_t columns)
{
    return (COORD){(SHORT)SB_MIN(SB_MAX(columns, 1), MAXSHORT), (SHORT)SB_MIN(SB_MAX(rows, 1), MAXSHORT)};
}

static SB_RESULT make_console(command_streams *streams, const sb_view_plan *plan)
{
    HPCON console;
    HRESULT result = CreatePseudoConsole(size_of(plan->rows, plan->columns), streams->inside[0],
                                         streams->inside[1], 0, &console);
    streams_let_go(streams);
    SetLastError(HRESULT_CODE(result));
    WINDOWS_TRY(SUCCEEDED(result), "create", "a pseudo console");
    streams->console = console;
    return SB_OK;
}

sb_error streams_start(command_streams *streams, const sb_view_plan *plan)
{
    streams->output.excerpt.limit = streams->errors.excerpt.limit = plan->output_bytes;
    WINDOWS_TRY(streams->stop = CreateEventW(NULL, TRUE, FALSE, NULL), "create", "an event");
    SB_TRY(make_pipe(&streams->input, true, &streams->inside[0]));
    SB_TRY(make_pipe(&streams->output, false, &streams->inside[1]));
    // After `2>&1`, one pipe keeps the two in order.
    if (plan->pty)
        SB_TRY(make_console(streams, plan));
    else if (NtCompareObjects(windows_handle(streams->output.to), windows_handle(streams->errors.to)) == 0)
        streams->inside[2] = streams->inside[1];
    else
        SB_TRY(make_pipe(&streams->errors, false, &streams->inside[2]));
    if (streams->errors.from != OS_NONE)
        SB_TRY(start_thread(pump_output, &streams->errors, &streams->errors.thread));
    SB_TRY(start_thread(pump_output, &streams->output, &streams->output.thread));
    return start_thread(pump_input, streams, &streams->input.thread);
}

void streams_let_go(command_streams *streams)
{
    if (streams->inside[2] == streams->inside[1])
        streams->inside[2] = NULL;
    for (size_t i = 0; i < SB_COUNT(streams->inside); i++)
        windows_close(&streams->inside[i]);
}

void streams_resize(const command_streams *streams, uint64_t rows, uint64_t columns)
{
    if (streams->console)
        ResizePseudoConsole(streams->console, size_of(rows, columns));
}

// Before Windows 11 24H2 this waits until the console's last output has been read.
static DWORD WINAPI close_console(void *console)
{
    ClosePseudoConsole(console);
    return 0;
}

// A read that was left waiting on the caller's console would take the answer to the host's next question.
static void stop_input(command_streams *streams)
{
    HANDLE thread = streams->input.thread;
    bool over = !thread;
    if (thread)
        SetEvent(streams->stop);
    for (int attempt = 0; !over && attempt < CANCEL_ATTEMPTS; attempt++) {
        CancelSynchronousIo(thread);
        over = WaitForSingleObject(thread, CANCEL_PAUSE_MS) != WAIT_TIMEOUT;
    }
    if (!over)
        return;
    os_close(&streams->input.from);
    os_close(&streams->input.to);
}

static void stop_unused(stream_relay *relay)
{
    if (relay->thread)
        return;
    os_close(&relay->from);
    os_close(&relay->to);
}

void streams_stop(command_streams *streams)
{
    WINDOWS_SCOPED HANDLE closer = NULL;
    streams_let_go(streams);
    stop_input(streams);
    stop_unused(&streams->output);
    stop_unused(&streams->errors);
    if (streams->console && start_thread(close_console, streams->console, &closer))
        close_console(streams->console);
    streams->console = NULL;
}
