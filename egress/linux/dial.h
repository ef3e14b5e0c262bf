// Connecting to a server. An address is judged and used here, with no second look-up in between.
#pragma once

#include "egress/linux/gate.h"

#include <netinet/in.h>

typedef struct {
    os_handle socket;         // it blocks
    const chain_proxy *proxy; // if the socket leads to that and is no tunnel
    bool judged;              // `address` is the server's own
    net_address address;
    char address_text[INET6_ADDRSTRLEN];
} dialled;

// Each gives up if `client` is shut down.
refusal dial_host(sb_arena *arena, const net_endpoint *target, bool tunnel, os_handle client,
                  dialled *result);
refusal dial_inside(sb_arena *arena, const net_endpoint *target, os_handle client, dialled *result);
// The stream on which init makes sockets inside.
void dial_set_init(os_handle stream);
