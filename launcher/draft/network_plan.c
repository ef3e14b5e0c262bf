#include "launcher/draft/network_plan.h"

#include "common/net/endpoint.h"
#include "common/os/network.h"

// Such a port would lead from the host into the run, and from there back to the host.
static bool is_listed(sb_texts hosts, net_publication ports)
{
    net_endpoint host;
    SB_EACH(entry, hosts)
        if (!endpoint_parse_pattern(*entry, &host) && endpoint_is_loopback(&host) &&
            host.port == ports.inside)
            return true;
    return false;
}

static SB_RESULT check_published(const sb_network_plan *plan)
{
    net_publication ports;
    SB_EACH(entry, plan->published) {
        if (!publication_parse(*entry, &ports))
            return error_new(
                SB_USAGE, "cannot publish \"%.40s\": it is PORT or HOST_PORT:PORT, from 1 to 65535", *entry);
        if (is_listed(plan->rules.allowed, ports) || is_listed(plan->granted, ports))
            return error_remedy(
                error_new(SB_USAGE, "cannot publish port %u: inside, it leads to the host's", ports.inside),
                "Take it out of the allowed hosts, or have the server listen on another port.");
    }
    return SB_OK;
}

sb_error network_plan(const sb_plan_view *request, const sb_parsed_policy *policy, sb_network_plan *plan)
{
    bool has_proxy =
        policy->network.rules.allowed.count || request->allow_hosts.count || request->asks_for_hosts;
    *plan = (sb_network_plan){0};
    if (!has_proxy && !request->publish.count)
        return SB_OK;
    if (!os_lends_network())
        return error_remedy(error_new(SB_POLICY, "a run on this system cannot be given a network"),
                            "Leave network.allowedDomains empty, and neither allow hosts nor publish ports.");
    net_endpoint host;
    SB_EACH(entry, request->allow_hosts) {
        const char *flaw = endpoint_parse_pattern(*entry, &host);
        if (flaw)
            return error_new(SB_USAGE, "cannot allow the host \"%.300s\": %s", *entry, flaw);
    }
    *plan = policy->network;
    plan->wanted = true;
    plan->has_proxy = has_proxy;
    plan->asks = request->asks_for_hosts;
    plan->granted = request->allow_hosts;
    plan->published = request->publish;
    return check_published(plan);
}
