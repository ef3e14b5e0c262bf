// Tells whether a view that was built ahead is the one that a plan asks for.
#pragma once

#include "common/store/site.h"
#include "common/wire/messages.h"

// All that building the plan's view reads, apart from the names that the command looks up itself.
sb_bytes view_key(sb_arena *arena, const sb_site *site, const sb_view_plan *plan);
