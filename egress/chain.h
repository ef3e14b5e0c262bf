// The host's own proxy, as its variables name it.
#pragma once

#include "common/net/endpoint.h"

typedef struct {
    const char *variable; // NULL if there is no proxy
    const char *flaw;     // why it cannot be used; going around it is not ours to decide
    net_endpoint endpoint;
    const char *lines; // to add to each request
} chain_proxy;

typedef struct {
    chain_proxy plain, secure;
    const char *exempt;
} chain_settings;

chain_settings chain_read(sb_arena *arena, sb_texts variables);
// NULL if the target is reached directly.
const chain_proxy *chain_choose(const chain_settings *settings, const net_endpoint *target, bool tunnel);
