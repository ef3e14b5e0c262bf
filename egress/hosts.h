// Which hosts a run may reach. A name is judged before it is looked up, and then each of its addresses.
#pragma once

#include "common/net/endpoint.h"
#include "common/wire/messages.h"

typedef SB_LIST(net_endpoint) host_list;

typedef struct {
    host_list allowed, denied;
} host_rules;

typedef enum {
    HOST_ALLOWED,
    HOST_UNLISTED,
    HOST_DENIED,
    HOST_NOT_PUBLIC, // and not listed literally
} host_verdict;

// Adds the entries, which the drafter has checked.
SB_RESULT hosts_add(sb_arena *arena, sb_texts entries, host_list *list);
host_verdict hosts_judge(const host_rules *rules, const net_endpoint *target);
// For an address that an allowed name has led to.
host_verdict hosts_judge_address(const host_rules *rules, net_address address, uint16_t port);
