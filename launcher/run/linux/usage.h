// What a run's processes use together, as init sees it in /proc.
#pragma once

#include "common/wire/messages.h"

// A denial without a code means that no limit is passed.
sb_denial usage_check(sb_arena *arena, const sb_view_plan *plan, bool fenced);
