// Git rewrites its index just to refresh the file status that it caches there. So an index is compared
// by its entries, and for that the one that a run started from has to outlast a refresh.
#pragma once

#include "common/base/digest.h"
#include "launcher/draft/survey.h"

typedef struct {
    const char *path;
    os_file file; // git replaces an index by renaming, so this stays as it was
    sb_file_state state;
    sb_digest entries;
} held_index;

typedef SB_LIST(held_index) held_indexes;

// Those of the workspace's repository, its worktrees and its submodules. It reads nothing.
void indexes_hold(sb_arena *arena, const sb_survey *survey, const sb_site *site, held_indexes *held);
// Reads them and lets go: on Windows, an open file is in git's way.
void indexes_read(held_indexes held);
void indexes_release(held_indexes held);

// Notes the entries of both sides of a change to an index, and clears `stale` if a refresh was all that
// happened to the real one. `workspace_dir` may be OS_NONE.
void indexes_examine(sb_arena *arena, held_indexes held, os_dir workspace_dir, os_dir draft_dir,
                     const char *path, sb_change *change);
