// What maintain needs of the system, and no role does.
#pragma once

#include "common/os/handle.h"

// What `status` has to add about isolation on this system, or NULL.
const char *machine_isolation_caveat(void);
const char *machine_temporary_directory(void);
// On a loopback port that the system chooses. Connections wait in its queue, unanswered.
SB_RESULT machine_listen(os_handle *listener, unsigned *port);
SB_RESULT machine_connect(unsigned port);
// Leaves a process behind, in a session of its own, that holds the file for so many seconds.
SB_RESULT machine_leave_process(const char *path, unsigned seconds);
// Whether such a process lives, which the file shows from outside any sandbox.
bool machine_is_held(const char *path);
// Undoes what killed launchers left outside the state root, and tells of each such run.
SB_RESULT machine_end_dead_leases(const char *state_root, bool dry_run,
                                  sb_error (*listener)(void *context, const char *run_id), void *context);
