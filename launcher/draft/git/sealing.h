// Git's part in sealing a draft.
#pragma once

#include "launcher/draft/compare.h"

// Takes out of the run's changes what would harm a repository: the loss of an object, a lock that a killed
// git has left, and the pruning of a worktree that the run merely could not see.
void git_prune_changes(const sb_site *site, open_run *run, seal_remarks *remarks) __attribute__((nonnull));
// Whether the change makes git outside run a command, or read another repository.
bool git_change_is_held(const open_run *run, const sb_change *change);
// Whether it cuts the workspace from its second root, after which nothing could undo or recover it.
bool git_change_cuts_root(const sb_site *site, const sb_change *change);
