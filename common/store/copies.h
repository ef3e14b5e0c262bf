// Where copies of workspaces are kept between runs: cache/copies/WORKSPACE.NUMBER. The lock on that
// directory belongs to the run that is using it.
#pragma once

#include "common/os/file.h"

#define COPIES "copies"
// Beside the view, which has the workspace's name unless that starts like these.
#define COPY_OWN_PREFIX ".y"
#define COPY_INDEX ".ycode-sandbox-index"   // missing during a run, and after one that died
#define COPY_STAMP ".ycode-sandbox-stamp"   // touched by each run
#define COPY_GIT_ROOT COPY_OWN_PREFIX "git" // the second root, during a run
#define COPY_LINKED ".ycode-sandbox-linked" // a run may have given a file of the view a name outside it

// Locks the first one that is free, which may be new. `place` is its path in the cache.
SB_RESULT copies_take(sb_arena *arena, os_dir cache, const char *workspace_id, const char **place,
                      os_dir *dir);

typedef struct {
    const char *place;
    const char *reason;
} expired_copy;

typedef SB_LIST(expired_copy) expired_copies;

// Removes those that no run is using or is likely to use, and lists them.
SB_RESULT copies_expire(sb_arena *arena, os_dir cache, bool dry_run, expired_copies *expired);
