// What the drafter has to know of the view's back end: how a draft's content marks what was removed,
// and what else a run could see.
#pragma once

#include "common/os/dir.h"

// Whether this special entry stands for a name that was removed.
SB_RESULT layer_is_removal(os_dir dir, const char *name, bool *removal);
// Whether this directory replaced the workspace's, rather than adding to it.
SB_RESULT layer_is_replacement(os_dir dir, bool *replacement);
// Whether an absolute path lies in the system directories that every run reads.
bool layer_shows_system_path(const char *path);
