// What of the caller's home a run needs for ordinary tools to work: the toolchains that PATH leads to,
// and the package caches. Only named subdirectories are shown, never the credentials beside them.
#pragma once

#include "common/paths/policy.h"

// Adds to the plan's `toolchains` and `caches`, and to its `environment` the variables that have moved any of
// them. Whatever the policy hides, or its `runtimes` do not name, is left out.
void toolchains_find(sb_arena *arena, const sb_site *site, const sb_parsed_policy *policy,
                     sb_texts caller_environment, sb_view_plan *plan);
