#include "common/os/pager.h"

#include "common/os/windows/native.h"

#include <string.h>

enum { NOT_RECOGNISED = 9009 };

// `more` reads the console's code page and mangles escapes, so there is no usual pager here.
sb_error os_pager_begin(const char *command, os_handle terminal, os_handle *input, os_process *process)
{
    if (!command)
        return error_new(SB_NOT_FOUND, "there is no pager");
    SB_SCOPED_ARENA arena = {0};
    wchar_t system[MAX_PATH];
    UINT size = GetSystemDirectoryW(system, MAX_PATH);
    WINDOWS_TRY(size && size < MAX_PATH, "find", "the system directory");
    const char *shell = arena_format(&arena, "%s\\cmd.exe", windows_text(&arena, system, size));
    WINDOWS_SCOPED HANDLE reading = NULL, writing = NULL, output = NULL;
    HANDLE self = GetCurrentProcess();
    WINDOWS_TRY(
        CreatePipe(&reading, &writing, NULL, 0) &&
            SetHandleInformation(reading, HANDLE_FLAG_INHERIT, HANDLE_FLAG_INHERIT) &&
            DuplicateHandle(self, windows_handle(terminal), self, &output, 0, TRUE, DUPLICATE_SAME_ACCESS),
        "start", "the pager");
    STARTUPINFOW startup = {.cb = sizeof startup,
                            .dwFlags = STARTF_USESTDHANDLES,
                            .hStdInput = reading,
                            .hStdOutput = output,
                            .hStdError = output};
    PROCESS_INFORMATION started;
    // Left to itself, cmd exits with 1 for a command that it cannot find.
    const char *line = arena_format(&arena, "cmd.exe /d /s /c \"%s & if errorlevel %d exit %d\"", command,
                                    NOT_RECOGNISED, NOT_RECOGNISED);
    // Started elsewhere: cmd.exe looks for a program in the current directory first, which is the workspace.
    WINDOWS_TRY(CreateProcessW(windows_wide(&arena, shell), windows_wide(&arena, line), NULL, NULL, TRUE, 0,
                               NULL, system, &startup, &started),
                "start", "the pager");
    CloseHandle(started.hThread);
    SetConsoleCtrlHandler(NULL, TRUE);
    *input = (os_handle)writing;
    writing = NULL;
    *process = (os_process)started.hProcess;
    return SB_OK;
}

bool os_pager_end(os_handle *input, os_process process)
{
    WINDOWS_SCOPED HANDLE pager = windows_handle(process);
    DWORD code = 0;
    os_close(input);
    WaitForSingleObject(pager, INFINITE);
    GetExitCodeProcess(pager, &code);
    SetConsoleCtrlHandler(NULL, FALSE);
    return code != NOT_RECOGNISED;
}
