// A run's view of the second root (common/git/second_root.h) has a top layer of its own.
#pragma once

#include "launcher/draft/drafter.h"

// Hides in the second root what the policy hides by its real path.
void second_root_apply_policy(sb_arena *arena, const sb_site *site, const sb_policy *policy, sb_rules *rules);
// Whether the run gets to see the second root: the policy may hide it.
bool second_root_is_shown(const sb_site *site, const open_run *run);
// Moves that layer into the draft's content as `.git`, unless the run has only replaced the `.git` file.
SB_RESULT second_root_gather(const sb_site *site, open_run *run);
