// Swapping a path with its slot. Where the system has no exchange, that takes three renames, none of
// which overwrites: the slot's entry steps aside, the path's takes the slot, and the first takes the path.
// Between the last two the path does not exist.
#pragma once

#include "fswriter/plan.h"

SB_RESULT hand_over(os_dir slots, const sb_operation *op, os_dir parent);
// Takes back an interrupted hand-over, so that only the path and the slot are left to look at. If someone
// has taken the path meanwhile, theirs stays, and the slot keeps the earlier version. `parent` may be
// OS_NONE. `mended` is false if that would destroy someone's work.
SB_RESULT hand_over_mend(os_dir slots, const sb_operation *op, os_dir parent, bool *mended);
