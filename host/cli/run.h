// One `ysb run`, as far as it has come.
#pragma once

#include "host/cli/summary.h"
#include "host/core/group.h"

typedef struct {
    sb_host *host;
    sb_group group;
    sb_group network; // egress and its journald, if the run has them
    os_handle events; // signals and resizes, from the launch on
    int signal;       // the last one that asked us to end
    sb_policy_source policy;
    const char *id;
    bool keeps_output;
    bool launched; // from here on, stdout is the command's
    bool ended;
    sb_run_result result;
    SB_LIST(sb_denial) denials;
    sb_draft_info draft;
    change_infos changes;
    bool draft_is_open;
    sb_outcome outcome; // of its commit
} sb_run;

// Plans the view, has the command run in it, and seals the draft.
SB_RESULT run_command(sb_run *run);
SB_RESULT run_open_bridge(sb_run *run, const sb_view_plan *view);
void run_close_bridge(sb_run *run);
SB_RESULT run_open_network(sb_run *run, const sb_view_plan *view);
void run_close_network(sb_run *run);
// Shows the draft, then commits, keeps or discards it.
SB_RESULT run_review(sb_run *run);
