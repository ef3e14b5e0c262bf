// Rules follow what a name leads to: if `.env` is a symlink, its target is hidden too. No look at the
// target can tell that, so this keeps a list of the workspace's symlinks that have such names.
// A git configuration leads to the files that it includes in the same way.
#pragma once

#include "common/paths/rules.h"
#include "common/store/site.h"

typedef struct {
    const char *path;
    const char *link; // NULL for what a git configuration includes
    bool hidden;      // else its content decides, as if it had the link's name
} linked_target;

typedef SB_LIST(linked_target) linked_targets;

// One walk finds the links. From then on the work follows what the kernel reports as new.
typedef struct {
    sb_arena arena;
    SB_LIST(struct ruled_link) links;
    sb_texts configs;
    SB_LIST(struct watched_dir) dirs; // by the number of their watch
    sb_texts closed;                  // directories that could not be entered
    sb_texts mounts;                  // those that the walk has entered
    os_handle watch;
    bool current;   // else the next request walks it all, as every one does where nothing can be watched
    size_t patches; // how many more it may take before it is made afresh, which frees what has gone

    sb_arena targets_arena;
    linked_targets targets;
    int64_t follow_at;
} link_census;

link_census census_new(void);
// No watch reports a mount. If this one is new, the next refresh walks it all.
void census_expect(link_census *census, const sb_rules *rules, const char *mount, os_dir mounted);
// Brings `targets` up to date with every change that was made before the call.
SB_RESULT census_refresh(link_census *census, const sb_site *site, const sb_rules *rules);
void census_release(link_census *census);
