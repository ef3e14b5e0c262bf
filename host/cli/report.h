// The file that `ysb run --report` writes.
#pragma once

#include "host/cli/run.h"

// One outside the workspace is opened before the run. One inside is only checked then, since a run
// leaves no placeholder there, and is written through no link, since the run may have committed one.
typedef struct {
    os_handle stream;
    const char *workspace;
    const char *path; // below the workspace
} sb_report;

#define NO_REPORT ((sb_report){.stream = OS_NONE})

SB_RESULT report_prepare(sb_host *host, sb_report *report);
// Does nothing if no report was asked for, or if it could not be prepared.
SB_RESULT report_write(sb_report *report, const sb_run *run, sb_error failure);
void report_compose(sb_buffer *document, const sb_run *run, sb_error failure);
