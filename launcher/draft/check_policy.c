#include "launcher/draft/check_policy.h"

#include "common/paths/policy.h"
#include "launcher/draft/drafter.h"

sb_error drafter_check_policy(const sb_call *call)
{
    const sb_site *site = &((const sb_drafter *)call->role)->site;
    sb_parsed_policy policy;
    SB_TRY(policy_parse(call->arena, site, &((const sb_check_policy *)call->request)->policy, &policy));
    sb_policy_info info = {.fingerprint = rules_fingerprint(call->arena, &policy.stored),
                           .timeout_ms = policy.stored.timeout_ms,
                           .workspace_id = site->workspace_id,
                           .workspace = site->workspace_path,
                           .network = policy.network.rules};
    return SB_SEND(call->peer, &info);
}
