// The sandbox's own user, mount, process, network, IPC and host-name spaces.
#pragma once

#include "common/os/handle.h"

#include <sys/types.h>

// Like fork, into new ones if `wanted`. In the parent, `handle` refers to the child for as long as it is
// held.
SB_RESULT namespaces_fork(bool wanted, pid_t *child, os_handle *handle);
// The same, with the child born in a cgroup: moving it there would wait for every core. False if that
// is refused, and then there is no child.
bool namespaces_fork_into(bool wanted, os_dir group, pid_t *child, os_handle *handle);
sb_texts namespaces_names(void);
// The caller keeps their own ids: as root, git would hash every file again.
SB_RESULT namespaces_map_identity(uint32_t user, uint32_t group);
SB_RESULT namespaces_start_loopback(void);
// Words a failure to create or use them, with the usual causes.
SB_RESULT namespaces_refused(sb_error cause);
