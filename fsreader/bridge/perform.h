// What each operation of the bridge does.
#pragma once

#include "fsreader/bridge/ledger.h"
#include "fsreader/bridge/refusals.h"
#include "fsreader/bridge/snapshots.h"

typedef struct {
    sb_bridge_limits limits;
    read_limit file_limit;
    read_view view;
    request_ledger ledger;
    snapshot_store snapshots;
    refusal_list refusals;
    uint64_t next_token;
} bridge_reads;

typedef struct bridge_operation {
    struct bridge_operation *next;
    sb_arena arena;
    uint64_t client;
    int64_t deadline;
    sb_bridge_request request;
    sb_operation_record record;
    sb_bridge_reply reply;
    sb_buffer held; // what the reply's data lies in, if no snapshot has it
    // It found no room for a snapshot, and is to be tried again once there have been more releases than this.
    bool waits;
    uint64_t releases_seen;
} bridge_operation;

// Fills in the reply and the record's figures, or sets `waits`. The reply is good until the next call.
SB_RESULT bridge_perform(bridge_reads *reads, bridge_operation *operation);
// The error for one that could not wait any longer.
SB_RESULT bridge_refuse_room(bridge_reads *reads, const bridge_operation *operation);
