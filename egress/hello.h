// The server name in the first bytes of a tunnel. Many sites share an address, and that name picks one.
#pragma once

#include "common/net/endpoint.h"

enum { HELLO_MAX = 32 * 1024 };

typedef enum {
    HELLO_INCOMPLETE, // only with fewer than HELLO_MAX bytes
    HELLO_AGREES,     // or it is not TLS
    HELLO_DIFFERS,    // `named` has the name, or "" if there is none
    HELLO_MALFORMED,
} hello_verdict;

hello_verdict hello_judge(sb_bytes start, const net_endpoint *target, net_endpoint *named);
