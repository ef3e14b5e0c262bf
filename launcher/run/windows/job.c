#include "launcher/run/windows/job.h"

#include "common/os/system.h"
#include "launcher/run/windows/breach.h"

// Those for window handles and atoms would keep PowerShell from starting. A container's low integrity
// already stops its messages to other programs' windows.
#define DESKTOP_LIMITS                                                                                       \
    (JOB_OBJECT_UILIMIT_READCLIPBOARD | JOB_OBJECT_UILIMIT_WRITECLIPBOARD |                                  \
     JOB_OBJECT_UILIMIT_SYSTEMPARAMETERS | JOB_OBJECT_UILIMIT_DISPLAYSETTINGS | JOB_OBJECT_UILIMIT_DESKTOP | \
     JOB_OBJECT_UILIMIT_EXITWINDOWS)

#define PATIENCE (30 * SB_SECOND)

enum { PAGE = 4096, KILLED = 137, PAUSE_MS = 5, LISTED_MAX = 1 << 16 };

static JOBOBJECT_EXTENDED_LIMIT_INFORMATION limits_of(const sb_view_plan *plan)
{
    // A command without a terminal has a console host in its Job.
    uint64_t processes = SB_MIN(plan->processes, MAXLONG) + !plan->pty;
    return (JOBOBJECT_EXTENDED_LIMIT_INFORMATION){
        .BasicLimitInformation = {.LimitFlags = JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE |
                                                JOB_OBJECT_LIMIT_DIE_ON_UNHANDLED_EXCEPTION |
                                                JOB_OBJECT_LIMIT_ACTIVE_PROCESS | JOB_OBJECT_LIMIT_JOB_MEMORY,
                                  .ActiveProcessLimit = (DWORD)processes},
        .JobMemoryLimit = SB_MAX(SB_MIN(plan->memory_bytes, INT64_MAX) / PAGE, 1) * PAGE};
}

sb_error job_create(const sb_view_plan *plan, sb_job *job)
{
    job->limits = limits_of(plan);
    WINDOWS_TRY(job->handle = CreateJobObjectW(NULL, NULL), "create", "a Job");
    WINDOWS_TRY(job->port = CreateIoCompletionPort(INVALID_HANDLE_VALUE, NULL, 0, 1), "create", "a port");
    JOBOBJECT_ASSOCIATE_COMPLETION_PORT port = {job, job->port};
    JOBOBJECT_BASIC_UI_RESTRICTIONS desktop = {DESKTOP_LIMITS};
    HANDLE handle = job->handle;
    WINDOWS_TRY(
        SetInformationJobObject(handle, JobObjectAssociateCompletionPortInformation, &port, sizeof port) &&
            SetInformationJobObject(handle, JobObjectExtendedLimitInformation, &job->limits,
                                    sizeof job->limits) &&
            SetInformationJobObject(handle, JobObjectBasicUIRestrictions, &desktop, sizeof desktop),
        "limit", "a Job");
    return SB_OK;
}

sb_error job_check_limits(const sb_job *job)
{
    JOBOBJECT_EXTENDED_LIMIT_INFORMATION found = {0};
    JOBOBJECT_BASIC_UI_RESTRICTIONS desktop = {0};
    WINDOWS_TRY(QueryInformationJobObject(job->handle, JobObjectExtendedLimitInformation, &found,
                                          sizeof found, NULL) &&
                    QueryInformationJobObject(job->handle, JobObjectBasicUIRestrictions, &desktop,
                                              sizeof desktop, NULL),
                "examine", "a Job");
    const JOBOBJECT_BASIC_LIMIT_INFORMATION *is = &found.BasicLimitInformation,
                                            *ought = &job->limits.BasicLimitInformation;
    DWORD ways_out = JOB_OBJECT_LIMIT_BREAKAWAY_OK | JOB_OBJECT_LIMIT_SILENT_BREAKAWAY_OK;
    if ((is->LimitFlags & (ought->LimitFlags | ways_out)) != ought->LimitFlags ||
        is->ActiveProcessLimit != ought->ActiveProcessLimit ||
        found.JobMemoryLimit != job->limits.JobMemoryLimit ||
        (desktop.UIRestrictionsClass & DESKTOP_LIMITS) != DESKTOP_LIMITS)
        return breach_found("the Job does not have the limits that it was given");
    return SB_OK;
}

static bool take_report(sb_job *job, DWORD timeout_ms)
{
    DWORD report;
    ULONG_PTR key;
    OVERLAPPED *detail;
    if (!GetQueuedCompletionStatus(job->port, &report, &key, &detail, timeout_ms))
        return false;
    job->out_of_memory |= report == JOB_OBJECT_MSG_JOB_MEMORY_LIMIT;
    job->out_of_processes |= report == JOB_OBJECT_MSG_ACTIVE_PROCESS_LIMIT;
    return true;
}

// Bounded, or a command that starts processes fast enough would hold up its own deadline.
void job_take_reports(sb_job *job)
{
    for (int left = 10000; left && take_report(job, 0); left--) {
    }
}

typedef SB_LIST(HANDLE) handle_list;

// An id may have gone to a stranger by the time that it is opened.
static handle_list open_members(sb_arena *arena, const sb_job *job)
{
    handle_list members = {0};
    JOBOBJECT_BASIC_PROCESS_ID_LIST *list;
    DWORD size = sizeof *list +
                 SB_MIN(job->limits.BasicLimitInformation.ActiveProcessLimit, LISTED_MAX) * sizeof(ULONG_PTR);
    list = arena_alloc(arena, size);
    QueryInformationJobObject(job->handle, JobObjectBasicProcessIdList, list, size, NULL);
    const ULONG_PTR *ids = list->ProcessIdList;
    for (DWORD i = 0; i < list->NumberOfProcessIdsInList; i++) {
        HANDLE process = OpenProcess(SYNCHRONIZE | PROCESS_QUERY_LIMITED_INFORMATION, FALSE, (DWORD)ids[i]);
        BOOL inside = FALSE;
        if (process && IsProcessInJob(process, job->handle, &inside) && inside)
            SB_PUSH(arena, &members, process);
        else
            windows_close(&process);
    }
    return members;
}

// Killing only begins a process's end. Its writes are over and its files closed once its handle is signalled,
// which the Job's count does not promise.
static SB_RESULT kill_members(const sb_job *job, int64_t deadline, bool *gone)
{
    SB_SCOPED_ARENA arena = {0};
    handle_list members = open_members(&arena, job);
    sb_error error = TerminateJobObject(job->handle, KILLED) ? SB_OK : windows_error("end", "a Job");
    *gone = true;
    SB_EACH(member, members) {
        int64_t left = error ? 0 : SB_MAX(deadline - os_elapsed(), 0);
        *gone &= WaitForSingleObject(*member, (DWORD)(left / SB_MILLISECOND + 1)) == WAIT_OBJECT_0;
        windows_close(member);
    }
    return error;
}

// Reports may be lost, so they only shorten the pause.
sb_error job_end(sb_job *job)
{
    for (int64_t deadline = os_elapsed() + PATIENCE; job->handle; take_report(job, PAUSE_MS)) {
        JOBOBJECT_BASIC_ACCOUNTING_INFORMATION count;
        bool gone;
        SB_TRY(kill_members(job, deadline, &gone));
        WINDOWS_TRY(QueryInformationJobObject(job->handle, JobObjectBasicAccountingInformation, &count,
                                              sizeof count, NULL),
                    "examine", "a Job");
        if (gone && !count.ActiveProcesses)
            break;
        if (!gone || os_elapsed() > deadline)
            return error_remedy(error_new(SB_ISOLATION, "a process of the run cannot be ended"),
                                "It is stuck in a driver. Restart Windows if it stays.");
    }
    return SB_OK;
}

void job_close(sb_job *job)
{
    windows_close(&job->handle);
    windows_close(&job->port);
}
