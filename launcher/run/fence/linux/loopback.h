// A loopback network for one run, inside the host's. Its sockets are bound to the loopback interface, and
// connect only to its own listeners. Those drop every packet whose time to live is not the greatest, which
// the run's sockets use and the host's programs do not.
#pragma once

#include "common/net/address.h"
#include "common/os/handle.h"

#include <sys/socket.h>

// Each of these takes a TCP socket, and sets errno if it fails.
bool loopback_admit(os_handle socket, int family);
bool loopback_listen(os_handle socket, int family, int backlog);
// A connect to that address and port goes to this port of the address.
void loopback_redirect(net_address address, uint16_t from, uint16_t to);
// A listener on this port will answer the host's programs too.
void loopback_publish(uint16_t port);
// Zero if one of the run's sockets listens there; else the error number for a connect. It may spell the
// address out.
int loopback_check(struct sockaddr_storage *address);
