// A sandbox for systems that refuse namespaces. The command runs among the host's files and processes, in the
// drafter's copy: Landlock keeps it to its own files, and seccomp sends to init whatever Landlock does not
// judge.
#pragma once

#include "launcher/run/fence/linux/rules.h"
#include "launcher/run/linux/init.h"

typedef struct sb_fence {
    const init_order *order;
    const char *own; // holds the view, and these two
    const char *home;
    const char *temporary;
    fence_rules rules;
} sb_fence;

// Returns in a new process, which is init. This one stays behind to end the run if init dies, or on SIGTERM.
SB_RESULT fence_begin(const init_order *order, sb_fence *fence);
// Makes the command's rules, and confines init itself.
SB_RESULT fence_furnish(sb_fence *fence, const sb_view_plan *plan);
// SB_STALE_VIEW if the rules would be different now.
SB_RESULT fence_check(sb_fence *fence, const sb_view_plan *plan);
// Moves the directory and the environment to where the view, the home and the temporary files are.
void fence_aim(const sb_fence *fence, sb_view_plan *plan);
// A name, short enough for a socket, of the place that a connect to BRIDGE_ADDRESS is led to.
SB_RESULT fence_place_for_bridge(const sb_fence *fence, const char **place);
// In the command's process. Gives the listener for broker_serve, or OS_NONE with errno.
os_handle fence_enter(const sb_fence *fence);
// Words a failure to set it up, together with why there are no namespaces.
SB_RESULT fence_refused(const sb_fence *fence, sb_error cause);
