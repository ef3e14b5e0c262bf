#include "common/os/stream.h"

#include "common/base/text.h"
#include "common/os/names.h"
#include "common/os/terminal.h"
#include "common/os/windows/console.h"
#include "common/os/windows/inherited.h"
#include "common/os/windows/open.h"

#include <io.h>
#include <string.h>

enum { PIPE_SIZE = 64 * 1024, CALL_MAX = 1 << 20 };

static os_handle stand_ins[INHERITED_MAX];

// Windows passes three streams. The C runtime takes the others from the start-up record, where both
// os_spawn and Node put them.
os_handle os_inherited(int number)
{
    static const DWORD standard[] = {STD_INPUT_HANDLE, STD_OUTPUT_HANDLE, STD_ERROR_HANDLE};
    if (number < INHERITED_MAX && stand_ins[number])
        return stand_ins[number];
    os_handle stream = number < 3 ? (os_handle)GetStdHandle(standard[number]) : _get_osfhandle(number);
    return stream > 0 ? stream : OS_NONE;
}

void inherited_prepare(int count)
{
    for (int number = 0; number < SB_MIN(count, INHERITED_MAX); number++) {
        os_handle stream = os_inherited(number);
        if (stream == OS_NONE || !SetHandleInformation(windows_handle(stream), HANDLE_FLAG_INHERIT, 0))
            stand_ins[number] = (os_handle)CreateFileW(L"NUL", GENERIC_READ | GENERIC_WRITE, NT_SHARE_ALL,
                                                       NULL, OPEN_EXISTING, 0, NULL);
    }
}

// An anonymous pipe cannot be waited for without a thread. This one has a name that nobody can guess, and
// one instance, so if anyone else connected, our own open would fail.
sb_error os_pipe(os_handle *reading, os_handle *writing)
{
    SB_SCOPED_ARENA arena = {0};
    OS_SCOPED os_handle server = OS_NONE;
    uint8_t chance[16];
    os_random(chance, sizeof chance);
    const char *id = text_hex(&arena, (sb_bytes){chance, sizeof chance});
    const wchar_t *name =
        windows_wide(&arena, arena_format(&arena, "\\\\.\\pipe\\LOCAL\\ycode-sandbox-%s", id));
    SB_TRY(windows_opened(
        CreateNamedPipeW(name, PIPE_ACCESS_INBOUND | FILE_FLAG_OVERLAPPED | FILE_FLAG_FIRST_PIPE_INSTANCE,
                         PIPE_REJECT_REMOTE_CLIENTS, 1, PIPE_SIZE, PIPE_SIZE, 0, NULL),
        "a pipe", &server));
    SB_TRY(windows_opened(
        CreateFileW(name, GENERIC_WRITE | FILE_READ_ATTRIBUTES, 0, NULL, OPEN_EXISTING, 0, NULL), "a pipe",
        writing));
    *reading = os_take(&server);
    return SB_OK;
}

// One read or write, on a handle that is overlapped or not. With no context, nothing is posted to the
// completion port that another process may have tied the pipe to.
static NTSTATUS transfer(os_handle stream, bool sending, void *data, size_t size, size_t *done)
{
    WINDOWS_SCOPED HANDLE event = CreateEventW(NULL, TRUE, FALSE, NULL);
    IO_STATUS_BLOCK io = {0};
    ULONG piece = (ULONG)SB_MIN(size, CALL_MAX);
    if (!event)
        return (NTSTATUS)STATUS_NO_MEMORY;
    NTSTATUS status =
        sending ? NtWriteFile(windows_handle(stream), event, NULL, NULL, &io, data, piece, NULL, NULL)
                : NtReadFile(windows_handle(stream), event, NULL, NULL, &io, data, piece, NULL, NULL);
    if (status == (NTSTATUS)STATUS_PENDING) {
        WaitForSingleObject(event, INFINITE);
        status = io.Status;
    }
    *done = io.Information;
    return status;
}

sb_error os_receive(os_handle stream, void *into, size_t size, size_t *got)
{
    if (os_is_terminal(stream))
        return console_receive(stream, into, size, got);
    NTSTATUS status;
    // An empty write wakes a reader, and is no end.
    while (NT_SUCCESS(status = transfer(stream, false, into, size, got)) && !*got && size &&
           GetFileType(windows_handle(stream)) == FILE_TYPE_PIPE) {
    }
    if (NT_SUCCESS(status) || status == NT_BUFFER_OVERFLOW)
        return SB_OK;
    *got = 0;
    return status == NT_END_OF_FILE || status == NT_PIPE_BROKEN
               ? SB_OK
               : error_unless(nt_error(status, "read from", "a stream"), SB_CLOSED);
}

sb_error os_send(os_handle stream, sb_bytes bytes)
{
    if (os_is_terminal(stream))
        return console_send(stream, bytes);
    for (size_t done = 0, count; done < bytes.size; done += count)
        NT_TRY(transfer(stream, true, (void *)(bytes.data + done), bytes.size - done, &count), "write to",
               "a stream");
    return SB_OK;
}

sb_error os_slurp(const char *path, size_t limit, sb_buffer *content)
{
    enum { PIECE = 4096 };
    SB_SCOPED_ARENA arena = {0};
    OS_SCOPED os_handle stream = OS_NONE;
    SB_TRY(windows_opened(CreateFileW(windows_long_path(&arena, path), GENERIC_READ, NT_SHARE_ALL, NULL,
                                      OPEN_EXISTING, 0, NULL),
                          path, &stream));
    for (size_t got = 1; got;) {
        SB_TRY(os_receive(stream, buffer_reserve(content, PIECE), PIECE, &got));
        buffer_resize(content, content->size + got);
        if (content->size > limit)
            return error_new(SB_LIMIT, "%s is larger than %zu bytes", path, limit);
    }
    return SB_OK;
}

sb_error os_open_output(const char *path, os_handle *stream)
{
    SB_SCOPED_ARENA arena = {0};
    *stream = (os_handle)CreateFileW(windows_long_path(&arena, path), GENERIC_WRITE, NT_SHARE_ALL, NULL,
                                     CREATE_ALWAYS, FILE_ATTRIBUTE_NORMAL, NULL);
    WINDOWS_TRY(*stream != OS_NONE, "write", path);
    return SB_OK;
}

sb_error os_check_output(const char *directory, const char *name)
{
    OS_SCOPED os_dir dir = OS_NONE, writable = OS_NONE;
    const char *flaw = os_name_flaw(name, strlen(name));
    os_status status;
    if (flaw)
        return error_new(SB_USAGE, "the name %s %s", name, flaw);
    SB_TRY(os_open_root(directory, &dir));
    NT_TRY(open_native(dir, L"", (open_order){FILE_ADD_FILE}, &writable), "write in", directory);
    SB_TRY(os_status_at(dir, name, &status));
    return status.kind == OS_DIRECTORY
               ? error_native(SB_IO, "write", *name ? name : directory, ERROR_DIRECTORY, "Is a directory")
               : SB_OK;
}
