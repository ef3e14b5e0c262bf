// Making the command's process. It works on init's memory until it executes, and init waits meanwhile.
#pragma once

#include "common/wire/messages.h"
#include "launcher/run/fence/linux/fence.h"

#include <sys/types.h>

typedef struct {
    const sb_view_plan *plan;
    const os_handle *streams;
    const sb_fence *fence;
    os_handle listener; // for the calls that init serves; OS_NONE if there can be none
    int failure;        // why it could not be executed
} start_order;

// In a view that waits: makes the process and installs its filter now, off the command's path.
void start_ahead(sb_arena *arena, const sb_view_plan *plan);
SB_RESULT start_command(sb_arena *arena, start_order *order, pid_t *command);
