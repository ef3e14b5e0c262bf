// Rules follow what a name leads to: if `.env` is a symlink, its target is hidden too. No look at the
// target can tell that, so this keeps a list of the workspace's symlinks that have such names.
#pragma once

#include "common/paths/rules.h"
#include "common/store/site.h"

typedef struct {
    const char *path;
    const char *link;
    bool hidden; // else its content decides, as if it had the link's name
} linked_target;

typedef SB_LIST(linked_target) linked_targets;

typedef struct {
    sb_arena arena;
    SB_LIST(struct ruled_link) links;
    sb_arena targets_arena;
    linked_targets targets;
    int64_t followed_at;
    os_handle watch;        // of visible directories
    os_handle hidden_watch; // of hidden ones, where every link counts
    bool watched;           // else the workspace is walked for every request
    bool walk_due, follow_due;
} link_census;

link_census census_new(void);
// Brings `targets` up to date with every change that was made before the call.
SB_RESULT census_refresh(link_census *census, const sb_site *site, const sb_rules *rules);
void census_release(link_census *census);
