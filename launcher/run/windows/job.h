// The Job that holds all of a run's processes. None can leave it, and they die when it is closed.
#pragma once

#include "common/os/windows/native.h"
#include "common/wire/messages.h"

// Starts as {0}.
typedef struct {
    HANDLE handle;
    HANDLE port; // where Windows reports a limit that was reached
    JOBOBJECT_EXTENDED_LIMIT_INFORMATION limits;
    bool out_of_memory;
    bool out_of_processes;
} sb_job;

SB_RESULT job_create(const sb_view_plan *plan, sb_job *job);
// SB_ISOLATION unless Windows reads back every limit as it was set.
SB_RESULT job_check_limits(const sb_job *job);
// Brings the two flags up to date, without waiting.
void job_take_reports(sb_job *job);
// Kills its processes, and waits until the last has gone. Close handles to them first, or they may still
// count.
SB_RESULT job_end(sb_job *job);
void job_close(sb_job *job);
