// Sockets, for init and egress.
#pragma once

#include "common/net/address.h"
#include "common/os/network.h"
#include "common/wire/messages.h"

#include <sys/socket.h>

// Returns its size.
socklen_t socket_address(net_address address, uint16_t port, struct sockaddr_storage *into);

// A parcel is one small frame, and with it a socket or OS_NONE. Only one without may await its reader at a
// time.
bool parcel_send(os_handle stream, sb_message message, os_handle enclosed);
// The caller closes `enclosed`, whatever is returned.
bool parcel_receive(os_handle stream, sb_arena *arena, sb_schema_getter schema, void *body,
                    os_handle *enclosed);
