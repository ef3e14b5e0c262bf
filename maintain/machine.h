// What the self-test needs of the system, and no role does.
#pragma once

#include "common/os/handle.h"

const char *machine_temporary_directory(void);
// On a loopback port that the system chooses. Connections wait in its queue, unanswered.
SB_RESULT machine_listen(os_handle *listener, unsigned *port);
SB_RESULT machine_connect(unsigned port);
// Leaves a process behind, in a session of its own, that keeps this one's handles for so many seconds.
SB_RESULT machine_leave_process(unsigned seconds);
