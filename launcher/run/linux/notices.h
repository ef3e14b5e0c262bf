// Calls that a seccomp filter sends to init.
#pragma once

#include "common/os/handle.h"

#include <limits.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sys/types.h>

// In the command's process. OS_NONE, with errno, where another supervisor has the kernel's one listener.
os_handle notices_begin(const struct sock_fprog *filter);
// Never waits. `more` is false once no process is left that could call.
bool notices_take(os_handle listener, struct seccomp_notif *notice, bool *more);
// Sets errno if it cannot.
bool notices_read_path(pid_t caller, uint64_t address, char path[PATH_MAX]);
