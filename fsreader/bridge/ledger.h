// Every request id of the run, with how far its operation has come: for replays and for `query`.
#pragma once

#include "common/wire/bridge.h"

typedef struct {
    uint8_t id[16];
    uint8_t state; // OPERATION_UNKNOWN marks a free entry
    uint8_t code;  // one more than its sb_code; 0 is none
} ledger_entry;

// Starts as {0}.
typedef struct {
    sb_arena arena;
    ledger_entry *entries;
    size_t count, capacity;
    uint64_t seed;
} request_ledger;

// NULL if the text is not the id of a request. The entry is good until the next is added.
ledger_entry *ledger_find(const request_ledger *ledger, const char *request_id);
// It has to be a new UUID. Its state is `pending`.
void ledger_add(request_ledger *ledger, const char *request_id);
