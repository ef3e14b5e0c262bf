// What a fenced command may read of the host's files. Landlock can only allow, so a tree with something
// hidden in it is allowed entry by entry.
#pragma once

#include "common/os/linux/landlock.h"
#include "common/store/site.h"
#include "common/wire/messages.h"

typedef struct {
    landlock_set set;
    sb_texts shown; // besides the system's directories, as the plan names them
    sb_texts linked;
    sb_texts masks;
    SB_LIST(struct split_directory) split;
} fence_rules;

// `clients` is one more directory to show, or NULL.
SB_RESULT fence_rules_begin(sb_site *site, const sb_view_plan *plan, const char *clients, fence_rules *rules);
// SB_STALE_VIEW if they would be different now.
SB_RESULT fence_rules_check(sb_site *site, const sb_view_plan *plan, const fence_rules *rules);
// All of it. The path must not end in a symlink.
SB_RESULT fence_allow(const landlock_set *set, const char *path, landlock_access access);
