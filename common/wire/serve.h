// A role's side of a channel. Its table of routes is the list of everything that it can be asked.
#pragma once

#include "common/wire/channel.h"

// The streams that a role starts with. Those of journald's clients follow its host's, a pair each.
enum {
    STREAM_REQUESTS = 0,
    STREAM_REPLIES = 1,
    STREAM_FROM_JOURNAL = 3,
    STREAM_TO_JOURNAL = 4,
    STREAM_COMMAND = 5,  // the launcher's: the command's input, output and errors
    STREAM_EGRESS = 10,  // the launcher's socket to egress, in case a run has a network
    STREAM_LAUNCHER = 5, // egress's end of that
};

typedef struct {
    void *role;
    sb_channel *peer;
    sb_arena *arena; // lasts for this request
    const void *request;
} sb_call;

// A table ends in {0}.
typedef struct {
    sb_schema_getter schema;
    sb_error (*handle)(const sb_call *call);
    bool unanswered; // it gets no reply, and a failure ends the channel
} sb_route;

sb_channel serve_host_channel(void);
sb_channel serve_journal_channel(void);

// Answers one request. An error means that the channel is over: SB_CLOSED if the peer simply left.
// A frame that cannot be accepted is answered with its named error, and ends the channel too.
SB_RESULT serve_one(sb_channel *peer, const sb_route *routes, void *role);
// Answers until the channel is over, and gives the role's exit code. With `unready`, says only that.
int serve(sb_channel *peer, const sb_route *routes, void *role, sb_error unready);
