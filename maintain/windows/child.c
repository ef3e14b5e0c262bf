#include "maintain/windows/child.h"

#include "maintain/probe.h"

// It has no console, so that no console host counts against the run's processes.
sb_error child_start(unsigned seconds, DWORD flags, HANDLE *process)
{
    SB_SCOPED_ARENA arena = {0};
    wchar_t program[4 * MAX_PATH];
    wchar_t *line = windows_wide(&arena, arena_format(&arena, "maintain " PROBE_OPTION " wait %u", seconds));
    STARTUPINFOW start = {sizeof start};
    PROCESS_INFORMATION created;
    WINDOWS_TRY(GetModuleFileNameW(NULL, program, SB_COUNT(program)) &&
                    CreateProcessW(program, line, NULL, NULL, TRUE, flags | DETACHED_PROCESS, NULL, NULL,
                                   &start, &created),
                "start", "a process");
    CloseHandle(created.hThread);
    *process = created.hProcess;
    return SB_OK;
}
