// What a run's processes use together, as init sees it in /proc.
#pragma once

#include "common/wire/messages.h"

// A denial without a code means that no limit is passed.
sb_denial usage_check(sb_arena *arena, const sb_view_plan *plan, bool fenced, uint64_t *most_threads);
// The kernel tells nobody of a fork that a resource limit refuses. For a command that has just failed, this
// gives a denial if the run was seen at its limit.
sb_denial usage_blame_processes(sb_arena *arena, const sb_view_plan *plan, uint64_t most_threads);
