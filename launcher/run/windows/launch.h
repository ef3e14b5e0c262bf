// All that stands between a view plan and a running command, and its undoing.
#pragma once

#include "launcher/run/windows/bridge.h"
#include "launcher/run/windows/confinement.h"
#include "launcher/run/windows/streams.h"

typedef struct {
    const char *bridge_clients; // as in sandbox_start
    pipe_bridge *bridge;
    sb_confinement confinement;
    sb_job job;
    const char *program;
    HANDLE process; // NULL if the command could not be executed
} sb_launch;

#define NO_LAUNCH ((sb_launch){.confinement = NO_CONFINEMENT})

// Confines, and makes the run's own directories.
SB_RESULT launch_prepare(sb_arena *arena, const sb_site *site, const sb_view_plan *plan, sb_launch *launch);
// If the command cannot be executed, that is no failure: `result` says why.
SB_RESULT launch_start(sb_arena *arena, const sb_view_plan *plan, const command_streams *streams,
                       sb_launch *launch, sb_run_result *result);
// Ends every process, then takes back all that the run was given. `result` gets the bridge's verdict,
// and a note of what stays for `cleanup`.
SB_RESULT launch_end(sb_arena *arena, sb_launch *launch, sb_run_result *result);
