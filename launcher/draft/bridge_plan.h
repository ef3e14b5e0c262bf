#pragma once

#include "common/paths/policy.h"

// Fills in `bridge` for a plan that has its ids, if the request asks for one.
SB_RESULT bridge_plan(const sb_plan_view *request, const sb_parsed_policy *policy, sb_view_plan *plan);
