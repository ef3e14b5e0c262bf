// The file system that a command sees: one private tmpfs, with the system's directories, the view and
// what the policy exposes mounted into it.
#pragma once

#include "common/store/site.h"
#include "common/wire/messages.h"
#include "launcher/run/linux/memory_draft.h"

typedef struct {
    sb_site *site;
    SB_LIST(struct placement) placements;
    SB_LIST(struct cover) covers; // what the masked paths lead to inside
    sb_texts linked;              // shown for the links on PATH
    memory_draft draft;
    uint64_t private_device;
    sb_texts patched; // exposed directories with mounts in them
    bool left_view;   // for the next turn
} sb_root;

// All that needs no plan. From here on, only drafts are writable in this mount namespace.
SB_RESULT root_begin(sb_site *site, sb_root *root);
// One of the host's directories, read-only and under another path.
SB_RESULT root_add_tree(sb_root *root, const char *from, const char *path);
// Mounts the rest, and leaves the host's tree behind for good.
SB_RESULT root_enter(sb_root *root, const sb_view_plan *plan);
// A mask falls off when the host replaces the file under it, and new credentials have none. The check
// gives SB_STALE_VIEW if either has happened since they were remembered.
void root_remember_masks(sb_root *root);
SB_RESULT root_check_masks(sb_root *root, const sb_view_plan *plan);
