// Gives a run its view: nothing to do for an overlay, which the launcher mounts, and otherwise a copy.
#pragma once

#include "launcher/draft/drafter.h"

// Before the run's survey is taken.
SB_RESULT view_choose(sb_drafter *drafter, open_run *run);
// Fills the copy, if the run needs one, and names it in the plan. It may be the spare's.
SB_RESULT view_furnish(sb_drafter *drafter, open_run *run, open_run *spare, copy_base base,
                       sb_view_plan *plan);
// Before sealing: makes the draft's content hold all that the run changed.
SB_RESULT view_collect(open_run *run, const sb_run_result *result);
// After sealing, and before the reply.
void view_let_go(sb_drafter *drafter, open_run *run);
