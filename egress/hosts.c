#include "egress/hosts.h"

sb_error hosts_add(sb_arena *arena, sb_texts entries, host_list *list)
{
    net_endpoint pattern;
    SB_EACH(entry, entries) {
        const char *flaw = endpoint_parse_pattern(*entry, &pattern);
        if (flaw)
            return error_new(SB_POLICY, "\"%s\" is no host: %s", *entry, flaw);
        SB_PUSH(arena, list, pattern);
    }
    return SB_OK;
}

static bool has_match(host_list list, const net_endpoint *target)
{
    SB_EACH(pattern, list)
        if (endpoint_matches(pattern, target))
            return true;
    return false;
}

// `localhost` is no name that anyone could point elsewhere, so it counts as its two addresses.
static bool has_literal(host_list list, net_address address, uint16_t port)
{
    bool is_localhost =
        address_equal(address, address_loopbacks[0]) || address_equal(address, address_loopbacks[1]);
    SB_EACH(entry, list)
        if ((!entry->port || entry->port == port) &&
            (entry->is_address ? address_equal(entry->address, address)
                               : is_localhost && endpoint_is_localhost(entry)))
            return true;
    return false;
}

host_verdict hosts_judge_address(const host_rules *rules, net_address address, uint16_t port)
{
    if (has_literal(rules->denied, address, port))
        return HOST_DENIED;
    return address_is_public(address) || has_literal(rules->allowed, address, port) ? HOST_ALLOWED
                                                                                    : HOST_NOT_PUBLIC;
}

host_verdict hosts_judge(const host_rules *rules, const net_endpoint *target)
{
    if (has_match(rules->denied, target))
        return HOST_DENIED;
    if (endpoint_is_localhost(target)) {
        host_verdict first = hosts_judge_address(rules, address_loopbacks[0], target->port);
        return hosts_judge_address(rules, address_loopbacks[1], target->port) == HOST_ALLOWED ? HOST_ALLOWED
                                                                                              : first;
    }
    host_verdict verdict =
        target->is_address ? hosts_judge_address(rules, target->address, target->port) : HOST_ALLOWED;
    if (verdict != HOST_ALLOWED || (target->is_address && !address_is_public(target->address)))
        return verdict;
    return has_match(rules->allowed, target) ? HOST_ALLOWED : HOST_UNLISTED;
}
