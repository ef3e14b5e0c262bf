// Drafts that are mounted but have no command: those of views that were planned ahead, and of those that a
// finished run left for the next. The latter remember names, so they are good only while nothing changes.
#pragma once

#include "launcher/draft/drafter.h"

// The one that the request names, or NULL. It ends unless it is taken over.
open_run *spare_claim(const sb_drafter *drafter, const sb_plan_view *request);
// Gives the run the spare's draft, if the spare's view is the one that the run needs.
bool spare_take_over(open_run *run, open_run *spare);
// Whether the command of a run that is to be sealed has left its view exactly as it found it.
bool spare_can_remain(const open_run *run);
