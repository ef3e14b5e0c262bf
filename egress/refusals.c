#include "egress/refusals.h"

#include "common/paths/policy.h"

#include <http_parser.h>
#include <string.h>

static const char *text_of(sb_arena *arena, const net_endpoint *target)
{
    return endpoint_text(arena, target->name, target->port);
}

static refusal forbidden(sb_arena *arena, const char *outcome, const net_endpoint *target, const char *reason,
                         const char *remedy)
{
    const char *message =
        arena_format(arena, "the sandbox refused a connection to %s: %s", text_of(arena, target), reason);
    return (refusal){outcome, HTTP_STATUS_FORBIDDEN, {"network", message, "", remedy}};
}

static refusal allowed_by(sb_arena *arena, refusal refused, const char *entry)
{
    refused.denial.policy = arena_format(arena, "{\"network\": {\"allowedDomains\": [\"%s\"]}}", entry);
    refused.denial.remedy = arena_format(arena, "To allow it, put %s in the policy.", refused.denial.policy);
    return refused;
}

refusal refusal_of_host(sb_arena *arena, host_verdict verdict, const net_endpoint *target,
                        const char *address)
{
    const char *subject = address ? arena_format(arena, "its address %s", address) : "it";
    bool usual_port = target->port == HTTP_PORT || target->port == HTTPS_PORT;
    if (verdict == HOST_ALLOWED)
        return (refusal){0};
    if (verdict == HOST_DENIED)
        return forbidden(arena, "denied", target,
                         arena_format(arena, "%s is in network.deniedDomains", subject),
                         "To allow it, take it out of that list in the policy.");
    if (verdict == HOST_UNLISTED)
        return allowed_by(arena,
                          forbidden(arena, "unlisted", target, "it is not in network.allowedDomains", ""),
                          endpoint_text(arena, target->name, usual_port ? 0 : target->port));
    const char *reason = arena_format(arena, "%s is on this machine or a private network", subject);
    return allowed_by(arena, forbidden(arena, "private", target, reason, ""),
                      endpoint_text(arena, address ? address : target->name, target->port));
}

refusal refusal_of_name(sb_arena *arena, const net_endpoint *target, const char *named)
{
    const char *reason = !named   ? "its TLS handshake is malformed"
                         : *named ? arena_format(arena, "its TLS handshake names another server, %s", named)
                                  : "its TLS handshake names no server";
    return forbidden(arena, "tls-name", target, reason,
                     "Have the client connect to the server that it names.");
}

refusal refusal_of_limit(sb_arena *arena, const char *key, uint64_t limit)
{
    return (refusal){"limit", HTTP_STATUS_SERVICE_UNAVAILABLE,
                     policy_limit_passed(arena, "the sandbox refused a connection", key, limit)};
}

refusal refusal_of_request(sb_arena *arena, unsigned status, const char *flaw)
{
    const char *message = arena_format(arena, "the sandbox refused a request to its proxy: %s", flaw);
    return (refusal){"malformed", status, {"network", message, "", "Correct the request or its URL."}};
}

refusal refusal_of_proxy(sb_arena *arena, const char *variable, const char *flaw)
{
    const char *message = arena_format(arena, "the sandbox cannot use the proxy in %s: %s", variable, flaw);
    const char *remedy = arena_format(arena, "Correct %s, or name the host in no_proxy.", variable);
    return (refusal){"failed", HTTP_STATUS_BAD_GATEWAY, {"network", message, "", remedy}};
}

refusal refusal_unreachable(sb_arena *arena, const net_endpoint *target, const char *reason)
{
    return (refusal){
        "failed",
        HTTP_STATUS_BAD_GATEWAY,
        {.message = arena_format(arena, "%s cannot be reached: %s", text_of(arena, target), reason)}};
}

const char *refusal_reply(sb_arena *arena, const refusal *refused)
{
    const sb_denial *denial = &refused->denial;
    const char *body = denial->code ? arena_format(arena, "%s\n%s\n", denial->message, denial->remedy)
                                    : arena_format(arena, "%s\n", denial->message);
    return arena_format(arena,
                        "HTTP/1.1 %u %s\r\nContent-Type: text/plain\r\nContent-Length: %zu\r\n"
                        "Connection: close\r\n\r\n%s",
                        refused->status, denial->message, strlen(body), body);
}
