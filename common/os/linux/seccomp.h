// System-call filters. filters/compile.c turns their lists into these programs at build time.
#pragma once

#include "common/os/confine.h"

#include <linux/filter.h>

extern const struct sock_fprog seccomp_drafter, seccomp_launcher, seccomp_fsreader, seccomp_fswriter,
    seccomp_journald, seccomp_egress, seccomp_command, seccomp_inherited_view, seccomp_renames,
    seccomp_writes, seccomp_fence, seccomp_fence_and_signals;

SB_RESULT seccomp_forbid_new_privileges(void);
// Needs no_new_privs.
SB_RESULT seccomp_enforce(const struct sock_fprog *filter);
