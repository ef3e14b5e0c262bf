#include "launcher/run/windows/process.h"

#include "launcher/run/windows/breach.h"
#include "launcher/run/windows/variables.h"

enum { ATTRIBUTES_MAX = 3, NEVER_RAN = 125 };
// ERROR_ELEVATION_REQUIRED, which MinGW lacks
enum { NEEDS_ELEVATION = 740 };

typedef LPPROC_THREAD_ATTRIBUTE_LIST attribute_list;

static void release_attributes(attribute_list *list)
{
    if (*list)
        DeleteProcThreadAttributeList(*list);
}

static SB_RESULT begin_attributes(sb_arena *arena, attribute_list *list)
{
    SIZE_T size = 0;
    InitializeProcThreadAttributeList(NULL, ATTRIBUTES_MAX, 0, &size);
    attribute_list fresh = arena_alloc(arena, size);
    WINDOWS_TRY(InitializeProcThreadAttributeList(fresh, ATTRIBUTES_MAX, 0, &size), "prepare", "a process");
    *list = fresh;
    return SB_OK;
}

// The value has to last until the process is created.
static SB_RESULT add(attribute_list list, DWORD_PTR attribute, const void *value, size_t size)
{
    WINDOWS_TRY(UpdateProcThreadAttribute(list, 0, attribute, (void *)value, size, NULL, NULL), "prepare",
                "a process");
    return SB_OK;
}

// A list that names a handle twice is refused.
static SB_RESULT add_streams(attribute_list list, const process_order *order)
{
    if (order->console)
        return add(list, PROC_THREAD_ATTRIBUTE_PSEUDOCONSOLE, order->console, sizeof order->console);
    size_t count = order->streams[2] == order->streams[1] ? 2 : 3;
    for (size_t i = 0; i < count; i++)
        WINDOWS_TRY(SetHandleInformation(order->streams[i], HANDLE_FLAG_INHERIT, HANDLE_FLAG_INHERIT),
                    "share", "a pipe");
    return add(list, PROC_THREAD_ATTRIBUTE_HANDLE_LIST, order->streams, count * sizeof(HANDLE));
}

static bool is_about_the_program(DWORD code)
{
    static const DWORD codes[] = {
        ERROR_FILE_NOT_FOUND, ERROR_PATH_NOT_FOUND,   ERROR_ACCESS_DENIED,
        ERROR_BAD_EXE_FORMAT, ERROR_BAD_FORMAT,       ERROR_EXE_MACHINE_TYPE_MISMATCH,
        NEEDS_ELEVATION,      ERROR_CANT_ACCESS_FILE, ERROR_ACCESS_DISABLED_BY_POLICY};
    for (size_t i = 0; i < SB_COUNT(codes); i++)
        if (codes[i] == code)
            return true;
    return false;
}

// The Job is given at creation, so that not even a killed launcher leaves a suspended process behind.
static SB_RESULT create(const process_order *order, const sb_confinement *confinement, const sb_job *job,
                        PROCESS_INFORMATION *created, sb_error *refusal)
{
    SB_SCOPED_ARENA arena = {0};
    __attribute__((cleanup(release_attributes))) attribute_list list = NULL;
    SB_TRY(begin_attributes(&arena, &list));
    if (confinement->capabilities)
        SB_TRY(add(list, PROC_THREAD_ATTRIBUTE_SECURITY_CAPABILITIES, confinement->capabilities,
                   sizeof *confinement->capabilities));
    SB_TRY(add(list, PROC_THREAD_ATTRIBUTE_JOB_LIST, &job->handle, sizeof job->handle));
    SB_TRY(add_streams(list, order));
    // Without a named desktop PowerShell fails to start. With a terminal the three handles are NULL, which
    // keeps Windows from passing on ours.
    wchar_t desktop[] = L"winsta0\\default";
    STARTUPINFOEXW start = {{.cb = sizeof start,
                             .lpDesktop = desktop,
                             .dwFlags = STARTF_USESTDHANDLES,
                             .hStdInput = order->streams[0],
                             .hStdOutput = order->streams[1],
                             .hStdError = order->streams[2]},
                            list};
    DWORD flags = CREATE_SUSPENDED | EXTENDED_STARTUPINFO_PRESENT | CREATE_UNICODE_ENVIRONMENT |
                  (order->console ? 0 : CREATE_NO_WINDOW);
    if (CreateProcessW(windows_wide(&arena, order->command.program),
                       (wchar_t *)windows_wide(&arena, order->command.line), NULL, NULL, !order->console,
                       flags, variables_block(&arena, order->variables),
                       windows_dos_path(&arena, order->directory), &start.StartupInfo, created))
        return SB_OK;
    DWORD code = GetLastError();
    sb_error error = windows_error("execute", order->command.program);
    *created = (PROCESS_INFORMATION){0};
    *refusal = is_about_the_program(code) ? error : SB_OK;
    return *refusal ? SB_OK : error;
}

static SB_RESULT check_and_resume(const PROCESS_INFORMATION *created, const sb_confinement *confinement,
                                  const sb_job *job)
{
    BOOL inside = FALSE;
    SB_TRY(confinement_check(confinement, created->hProcess, job));
    WINDOWS_TRY(IsProcessInJob(created->hProcess, job->handle, &inside), "examine", "the command");
    if (!inside)
        return breach_found("Windows started the command outside its Job");
    WINDOWS_TRY(ResumeThread(created->hThread) != (DWORD)-1, "resume", "the command");
    return SB_OK;
}

sb_error process_start(const process_order *order, const sb_confinement *confinement, const sb_job *job,
                       HANDLE *process, sb_error *refusal)
{
    PROCESS_INFORMATION created = {0};
    SB_TRY(create(order, confinement, job, &created, refusal));
    if (!created.hProcess)
        return SB_OK;
    sb_error error = check_and_resume(&created, confinement, job);
    CloseHandle(created.hThread);
    if (error) { // it may not be in the Job
        TerminateProcess(created.hProcess, NEVER_RAN);
        CloseHandle(created.hProcess);
    } else {
        *process = created.hProcess;
    }
    return error;
}
