// The repository of a linked worktree or a submodule lies outside that workspace. It becomes a second root
// of the workspace's drafts and transactions, under the name `.git`, if it points back at the workspace.
#pragma once

#include "common/store/site.h"

// Fills in the site's `git_root`, and grafts it onto the workspace's handle. Call it before confinement.
void git_root_join(sb_site *site);
