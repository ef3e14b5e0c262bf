// Long output for a terminal goes through a pager: $YSB_PAGER, $PAGER, or else the usual one.
#pragma once

#include "common/os/process.h"
#include "host/core/host.h"

typedef struct {
    sb_output *out; // what to write to: the terminal's own, or `piped`
    sb_output *terminal;
    sb_output piped;
    const char *command;
    os_process process;
    uint64_t rows; // the usual pager starts only once the text has this many lines
} sb_pager;

void pager_begin(const sb_host *host, sb_output *terminal, sb_pager *pager);
// After each addition. SB_CLOSED once the person has left the pager.
SB_RESULT pager_pass_on(sb_pager *pager);
// Waits for the person, and gives the failure of the work or of the pager.
SB_RESULT pager_end(sb_pager *pager, sb_error error);
