// The second wall: should a mount ever show too much, Landlock and seccomp still hold.
#pragma once

#include "common/store/site.h"
#include "common/wire/messages.h"
#include "launcher/run/linux/memory_draft.h"

// Drops every capability, and confines this process and all that it starts.
SB_RESULT restrict_to_view(const sb_site *site, const sb_view_plan *plan, const memory_draft *draft);
// The Landlock ABI that a command runs under; 0 where the kernel's cannot be used.
long restrict_landlock_abi(void);
// The part of that which is not about files. Needs no_new_privs.
SB_RESULT restrict_rights(uint64_t processes);
