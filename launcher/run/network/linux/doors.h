// Init's part in a run's network. It makes sockets on the run's loopback and gives them to egress, which is
// outside; so no byte of a connection passes through init.
#pragma once

#include "common/os/handle.h"
#include "common/wire/messages.h"

typedef struct {
    sb_network_door about;
    os_handle socket;
} run_door;

typedef struct {
    bool fenced; // the loopback is the host's
    SB_LIST(run_door) doors;
    uint16_t proxy_port;
    sb_texts published;
    os_handle requests; // readable when doors_serve has something to do
} run_doors;

// Call it before init gives up its rights, which a port below 1024 needs.
SB_RESULT doors_build(sb_arena *arena, const sb_network_plan *plan, bool fenced, run_doors *doors);
// Gives them to egress, and tells the plan's environment of them. `own` is a private directory of the run.
SB_RESULT doors_open(sb_arena *arena, run_doors *doors, const char *own, sb_view_plan *plan);
// Connects to a published port for egress. False once that has gone.
bool doors_serve(const run_doors *doors);
