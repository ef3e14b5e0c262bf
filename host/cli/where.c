// `ysb where`: the places that the options and the defaults come to. The Node host asks it too.
#include "host/cli/subcommands.h"
#include "host/core/places.h"

sb_error ysb_where(sb_host *host)
{
    sb_policy_source policy;
    SB_TRY(host_read_policy(host, &policy));
    if (host->json) {
        document_add(&host->document, NULL,
                     json_pack("{so so so so so}", "workspace", value_of_id(host->workspace), "stateRoot",
                               value_of_id(host->state_root), "policy", value_of_id(policy.name), "home",
                               value_of_id(host->home), "policyPlace",
                               value_of_id(place_policy(&host->arena, host->home))));
        return SB_OK;
    }
    output_line(&host->out, STYLE_PLAIN, "Workspace:  %s", host->workspace);
    output_line(&host->out, STYLE_PLAIN, "State root: %s", host->state_root);
    output_line(&host->out, STYLE_PLAIN, "Policy:     %s", *policy.name ? policy.name : "the default");
    return SB_OK;
}
