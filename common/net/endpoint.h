// HOST[:PORT], as a policy lists it and as a client asks for it. One parser reads both, so that they cannot
// disagree.
#pragma once

#include "common/net/address.h"

enum { ENDPOINT_NAME_MAX = 253, HTTP_PORT = 80, HTTPS_PORT = 443 };

typedef struct {
    char name[ENDPOINT_NAME_MAX + 1]; // in lower case, without brackets, `*.` or a final dot
    bool is_address;
    net_address address;
    bool wildcard; // it stands for the names below `name`; with "", for every host
    uint16_t port; // 0 is none, or any
} net_endpoint;

typedef struct {
    uint16_t outside, inside;
} net_publication;

// These two return what is wrong with the text, or NULL.
const char *endpoint_parse(sb_bytes text, net_endpoint *endpoint);
// Takes `*` and `*.NAME` too.
const char *endpoint_parse_pattern(const char *text, net_endpoint *pattern);
// The port is left out if it is 0.
const char *endpoint_text(sb_arena *arena, const char *name, uint64_t port);
bool endpoint_same_host(const net_endpoint *a, const net_endpoint *b);
bool endpoint_matches(const net_endpoint *pattern, const net_endpoint *target);
bool endpoint_is_localhost(const net_endpoint *endpoint);
bool endpoint_is_loopback(const net_endpoint *endpoint);

// PORT, or HOST_PORT:PORT.
bool publication_parse(const char *text, net_publication *ports);
