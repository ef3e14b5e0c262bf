// An overlay's first look-up of a name is its slowest, so a turn may hand its overlay on to the next. In
// between, the mount lies in a socket's queue, which the parent of the turns holds and never reads.
#pragma once

#include "common/os/handle.h"
#include "common/wire/messages.h"

// For that parent, before and after each turn.
void kept_view_begin_turn(void);
void kept_view_end_turn(bool passed_on);

// For init. Gives the last turn's overlay if the plan inherits it, and else lets go of that.
SB_RESULT kept_view_take(const sb_view_plan *plan, os_handle *view);
// Whether an attached overlay could be left for the next turn.
bool kept_view_leave(const sb_view_plan *plan, os_handle view);
