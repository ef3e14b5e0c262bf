// Names to addresses, by /etc/hosts and DNS. A static executable cannot use the system's other sources.
#pragma once

#include "common/base/error.h"
#include "common/net/endpoint.h"

enum { RESOLVED_MAX = 16 };

typedef struct {
    net_address items[RESOLVED_MAX];
    size_t count;
} address_list;

// Call it before confinement.
SB_RESULT resolver_prepare(void);
// From any thread. Returns why there are no addresses, or NULL. A question that has been open for `patience`
// is given up on, also by those who come later.
const char *resolver_find(const net_endpoint *host, int64_t patience, address_list *found);
// Wakes all who wait.
void resolver_stop(void);
