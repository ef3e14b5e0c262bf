// What portable code needs to know of a run's network.
#pragma once

#include "common/os/handle.h"

// Whether this system has egress.
bool os_lends_network(void);
// Two joined streams that can carry sockets. Both are OS_NONE on a system without egress.
SB_RESULT os_socket_pair(os_handle *one, os_handle *other);
bool os_parse_ipv6(const char *text, uint8_t bytes[16]);
