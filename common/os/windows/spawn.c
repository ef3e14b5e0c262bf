// Starting programs. Each gets the streams that it is given, and no other handle.
#include "common/os/process.h"
#include "common/os/stream.h"
#include "common/os/windows/inherited.h"
#include "common/os/windows/open.h"

#include <string.h>

enum { CRT_OPEN = 0x01, CRT_PIPE = 0x08, CRT_DEVICE = 0x40 };

// Copies that can be inherited, by their numbers and as a list without gaps
typedef struct {
    HANDLE numbered[INHERITED_MAX];
    HANDLE listed[INHERITED_MAX];
    size_t count;
    size_t listed_count;
} bequest;

static void release_bequest(bequest *given)
{
    while (given->listed_count)
        windows_close(&given->listed[--given->listed_count]);
}

static SB_RESULT bequeath(const os_handle *streams, size_t count, bequest *given)
{
    HANDLE self = GetCurrentProcess();
    given->count = SB_MIN(count, INHERITED_MAX);
    for (size_t i = 0; i < INHERITED_MAX; i++) {
        given->numbered[i] = INVALID_HANDLE_VALUE;
        if (i >= count || streams[i] == OS_NONE)
            continue;
        WINDOWS_TRY(DuplicateHandle(self, windows_handle(streams[i]), self, &given->numbered[i], 0, TRUE,
                                    DUPLICATE_SAME_ACCESS),
                    "pass on", "a stream");
        given->listed[given->listed_count++] = given->numbered[i];
    }
    return SB_OK;
}

// What the C runtime makes its descriptors from: a count, a byte of flags for each, and the handles.
static sb_bytes runtime_record(sb_arena *arena, const bequest *given)
{
    int count = (int)given->count;
    size_t size = sizeof count + given->count * (1 + sizeof(HANDLE));
    uint8_t *record = arena_alloc(arena, size), *flags = record + sizeof count;
    memcpy(record, &count, sizeof count);
    memcpy(flags + count, given->numbered, given->count * sizeof(HANDLE));
    for (int i = 0; i < count; i++) {
        if (given->numbered[i] == INVALID_HANDLE_VALUE)
            continue;
        DWORD type = GetFileType(given->numbered[i]);
        flags[i] = CRT_OPEN | (type == FILE_TYPE_PIPE ? CRT_PIPE : type == FILE_TYPE_CHAR ? CRT_DEVICE : 0);
    }
    return (sb_bytes){record, size};
}

static wchar_t *command_line(sb_arena *arena, const char *const *argv)
{
    SB_SCOPED_BUFFER line = {0};
    for (; *argv; argv++)
        windows_quote(&line, *argv);
    return windows_wide(arena, buffer_text(&line));
}

// Windows' own libraries do not load without SystemRoot, and find their directories by the other two.
static wchar_t *bare_environment(sb_arena *arena)
{
    wchar_t root[MAX_PATH] = {0};
    GetSystemWindowsDirectoryW(root, SB_COUNT(root));
    const char *system = windows_text(arena, root, SIZE_MAX), *profile = os_variable("USERPROFILE");
    SB_SCOPED_BUFFER block = {0};
    size_t count;
    buffer_format(&block, "SystemDrive=%.2s%cSystemRoot=%s%c", system, 0, system, 0);
    if (profile)
        buffer_format(&block, "USERPROFILE=%s%c", profile, 0);
    return windows_wide_bytes(arena, buffer_bytes(&block), &count);
}

static SB_RESULT create(const wchar_t *path, const char *const *argv, wchar_t *environment, bequest *given,
                        os_process *process)
{
    SB_SCOPED_ARENA arena = {0};
    SIZE_T size = 0;
    sb_bytes record = runtime_record(&arena, given);
    InitializeProcThreadAttributeList(NULL, 1, 0, &size);
    STARTUPINFOEXW startup = {{sizeof startup, .dwFlags = STARTF_USESTDHANDLES,
                               .cbReserved2 = (WORD)record.size, .lpReserved2 = (BYTE *)record.data,
                               .hStdInput = given->numbered[0], .hStdOutput = given->numbered[1],
                               .hStdError = given->numbered[2]},
                              arena_alloc(&arena, size)};
    WINDOWS_TRY(InitializeProcThreadAttributeList(startup.lpAttributeList, 1, 0, &size), "start", argv[0]);
    // Without a console of ours to share, the child would open a window.
    DWORD flags =
        EXTENDED_STARTUPINFO_PRESENT | CREATE_UNICODE_ENVIRONMENT | (GetConsoleCP() ? 0 : DETACHED_PROCESS);
    PROCESS_INFORMATION started;
    bool inherits = given->listed_count;
    bool created = (!inherits || UpdateProcThreadAttribute(
                                     startup.lpAttributeList, 0, PROC_THREAD_ATTRIBUTE_HANDLE_LIST,
                                     given->listed, given->listed_count * sizeof(HANDLE), NULL, NULL)) &&
                   CreateProcessW(path, command_line(&arena, argv), NULL, NULL, inherits, flags, environment,
                                  NULL, &startup.StartupInfo, &started);
    sb_error error = created ? SB_OK : windows_error("start", argv[0]);
    DeleteProcThreadAttributeList(startup.lpAttributeList);
    if (created) {
        CloseHandle(started.hThread);
        *process = (os_process)started.hProcess;
    }
    return error;
}

// A handle cannot be executed. While the file can be neither written nor moved, its path is as good.
static SB_RESULT start(os_file program, const char *const *argv, bool bare, const os_handle *streams,
                       size_t count, os_process *process)
{
    SB_SCOPED_ARENA arena = {0};
    OS_SCOPED os_file pinned = OS_NONE;
    __attribute__((cleanup(release_bequest))) bequest given = {0};
    const char *path;
    open_order pin = {FILE_READ_DATA, .unshared = FILE_SHARE_WRITE | FILE_SHARE_DELETE};
    NT_TRY(open_native(program, L"", pin, &pinned), "start", argv[0]);
    SB_TRY(windows_final_path(&arena, pinned, &path));
    SB_TRY(bequeath(streams, count, &given));
    return create(strlen(path) < MAX_PATH ? windows_dos_path(&arena, path) : windows_long_path(&arena, path),
                  argv, bare ? bare_environment(&arena) : NULL, &given, process);
}

sb_error os_spawn(os_file program, const char *const *argv, const os_handle *streams, size_t count,
                  os_process *process)
{
    return start(program, argv, true, streams, count, process);
}

static DWORD await(os_process process)
{
    DWORD code = 1;
    WaitForSingleObject(windows_handle(process), INFINITE);
    GetExitCodeProcess(windows_handle(process), &code);
    os_close(&process);
    return code;
}

const char *os_reap(sb_arena *arena, os_process process)
{
    DWORD code = await(process);
    return arena_format(arena, code >> 30 ? "crashed with status 0x%lX" : "exited with code %lu", code);
}

// No process can replace itself here, so this one stays only to pass on the exit code.
sb_error os_become(os_file program, const char *const *argv)
{
    os_handle streams[] = {os_inherited(0), os_inherited(1), os_inherited(2)};
    os_process process = OS_NONE;
    SB_TRY(start(program, argv, false, streams, SB_COUNT(streams), &process));
    os_defer_signals();
    ExitProcess(await(process));
}
