// A role gives up every right that its one job does not need. There is no way back, and a role that
// cannot confine itself does not serve.
#pragma once

#include "common/os/handle.h"

typedef enum {
    OS_ROLE_DRAFTER,
    OS_ROLE_LAUNCHER,
    OS_ROLE_FSREADER,
    OS_ROLE_FSWRITER,
    OS_ROLE_JOURNALD,
    OS_ROLE_EGRESS,
} os_role;

typedef struct {
    os_dir dir; // OS_NONE grants nothing
    bool writable;
    bool prune_only; // all it allows is to remove empty directories
} os_grant;

// A role's first call. It closes all but the first `streams` handles, and leaves the terminal's
// signals to the host, so that Ctrl-C never cuts a commit short. Returns the caller's umask.
uint32_t os_prepare_role(int streams);
// Afterwards the process can use only these trees, and cannot execute. Only egress can connect.
SB_RESULT os_confine(os_role role, const os_grant *grants, size_t count);
bool os_inside_sandbox(void);
