// The life of operations: pending, running, a final record, its flush, and only then the reply.
#pragma once

#include "fsreader/bridge/perform.h"

// Operations whose final records share one flush.
typedef struct {
    sb_buffer replies;
    size_t count;
} flush_group;

typedef struct {
    bridge_reads reads;
    sb_channel journal;
    os_handle relay; // for the replies
    bridge_operation *waiting, **last;
    flush_group gathering, flushing;
    bool revoked;
} bridge_queue;

// Any failure here is the end of the bridge. SB_BAD_FRAME is a client's breach of the protocol.
SB_RESULT queue_accept(bridge_queue *queue, const sb_bridge_call *call);
// For a client that has gone, or with EVERY_CLIENT for all.
#define EVERY_CLIENT UINT64_MAX
SB_RESULT queue_cancel(bridge_queue *queue, uint64_t client);
// Does what can be done without waiting, and says when there is more to do at the latest.
SB_RESULT queue_advance(bridge_queue *queue, int64_t *due);
// Takes journald's answer, and sends the replies that waited for it.
SB_RESULT queue_take_flush(bridge_queue *queue);
// Returns once every operation that has a final record has its reply.
SB_RESULT queue_settle(bridge_queue *queue);
