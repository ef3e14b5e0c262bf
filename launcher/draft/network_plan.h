#pragma once

#include "common/paths/policy.h"

// The policy's network, with what the request adds.
SB_RESULT network_plan(const sb_plan_view *request, const sb_parsed_policy *policy, sb_network_plan *plan);
