#include "launcher/draft/bridge_plan.h"

#include "common/base/text.h"

sb_error bridge_plan(const sb_plan_view *request, const sb_parsed_policy *policy, sb_view_plan *plan)
{
    if (!request->bridge || !*request->bridge)
        return SB_OK;
    if (!text_equal(request->bridge, "workspace-read"))
        return error_new(SB_USAGE, "the only bridge is \"workspace-read\", not \"%.40s\"", request->bridge);
    sb_bridge_limits limits = policy->bridge;
    limits.chunk_bytes = SB_MIN(limits.chunk_bytes, limits.reply_bytes - BRIDGE_REPLY_OVERHEAD);
    plan->bridge = (sb_bridge_plan){plan->run_id, plan->workspace_id, plan->owner, policy->stored, limits};
    return SB_OK;
}
