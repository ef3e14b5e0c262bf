// A copy has the second root as its `.git` directory. Git would take that for the main worktree's, so for
// the length of a run it moves beside the view, and a `.git` file leads there.
#pragma once

#include "launcher/draft/drafter.h"

SB_RESULT copied_root_move_aside(const sb_site *site, open_run *run);
// Before the harvest. Does nothing unless it was moved.
SB_RESULT copied_root_move_back(const sb_site *site, open_run *run);
