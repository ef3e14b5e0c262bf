// The file system that a command sees: one private tmpfs, with the system's directories, the view and
// what the policy exposes mounted into it.
#pragma once

#include "common/store/site.h"
#include "common/wire/messages.h"

typedef struct {
    sb_site *site;
    SB_LIST(struct placement) placements;
} sb_root;

// All that needs no plan. From here on, only drafts are writable in this mount namespace.
SB_RESULT root_begin(sb_site *site, sb_root *root);
// Mounts the rest, and leaves the host's tree behind for good.
SB_RESULT root_enter(sb_root *root, const sb_view_plan *plan);
