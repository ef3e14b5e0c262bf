// Why a connection was not made, in words for the client, the result and the journal.
#pragma once

#include "egress/hosts.h"

// All is well while `outcome` is NULL.
typedef struct {
    const char *outcome;
    unsigned status;
    sb_denial denial; // without a `code` it is no refusal of ours, and has only a message
} refusal;

// `address` is the one that was judged, if the name has passed.
refusal refusal_of_host(sb_arena *arena, host_verdict verdict, const net_endpoint *target,
                        const char *address);
refusal refusal_of_name(sb_arena *arena, const net_endpoint *target, const char *named);
refusal refusal_of_limit(sb_arena *arena, const char *key, uint64_t limit);
refusal refusal_of_request(sb_arena *arena, unsigned status, const char *flaw);
refusal refusal_of_proxy(sb_arena *arena, const char *variable, const char *flaw);
refusal refusal_unreachable(sb_arena *arena, const net_endpoint *target, const char *reason);
// A whole HTTP reply. Most clients show only its first line, so the reason is there too.
const char *refusal_reply(sb_arena *arena, const refusal *refused);
