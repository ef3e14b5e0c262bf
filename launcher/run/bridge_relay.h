// The relay between the bridge's clients and its fsreader, without any input or output of its own. A
// back end feeds it what arrives, writes out what it leaves in the outboxes, and never waits for either.
//
// A client is not listened to while it has `concurrent` requests unanswered or a reply unread, so one
// that does not read stalls only itself.
#pragma once

#include "common/os/handle.h"
#include "common/wire/bridge.h"

enum { BRIDGE_CLIENTS_MAX = 512 };

typedef struct {
    sb_buffer bytes;
    size_t sent;
} bridge_outbox;

sb_bytes outbox_unsent(const bridge_outbox *outbox);
void outbox_advance(bridge_outbox *outbox, size_t sent);

typedef struct {
    os_handle handle; // these two are the back end's
    uint32_t interest;
    bridge_outbox outbox;
    bool dismissed; // the back end is to close it, and then call bridge_relay_leave

    uint64_t number, pid;
    char process[BRIDGE_NAME_MAX + 1];
    sb_buffer inbox;
    bool has_called;
    size_t asked_count;
    struct bridge_asked {
        char request_id[UUID_LENGTH + 1];
        int64_t deadline; // INT64_MAX once the client has been told that it passed
    } asked[BRIDGE_CONCURRENT_MAX];
} bridge_client;

// Starts as {.limits = ...}.
typedef struct {
    sb_bridge_limits limits;
    bridge_client *clients[BRIDGE_CLIENTS_MAX];
    size_t client_count;
    bridge_outbox to_reader;
    sb_denial verdict; // with a `code`, the run has to end
    bool finished;

    sb_arena arena;
    sb_buffer from_reader;
    uint64_t last_number;
    bool has_called, finishing;
} bridge_relay;

// NULL if there are too many already; then close the connection. `pid` and `process` may be 0 and "", and
// the back end may change them later.
bridge_client *bridge_relay_join(bridge_relay *relay, uint64_t pid, const char *process);
bool bridge_relay_listens(const bridge_relay *relay, const bridge_client *client);
void bridge_relay_hear_client(bridge_client *client, sb_bytes bytes);
// Call it once all that the client sent has been heard. It frees the client and reorders `clients`.
void bridge_relay_leave(bridge_relay *relay, bridge_client *client);
// No bytes is the end of the stream.
void bridge_relay_hear_reader(bridge_relay *relay, sb_bytes bytes);
// Passes on the requests that may go now, and answers those whose reply is overdue. Call it after
// anything was heard or sent, and again by the time that it gives, which may be INT64_MAX.
int64_t bridge_relay_advance(bridge_relay *relay, int64_t now);
// For when the command is dead and every client has left. Go on until `finished` or a verdict.
void bridge_relay_finish(bridge_relay *relay);
void bridge_relay_release(bridge_relay *relay);
