// A connection to the bridge, and what is checked of its replies.
#pragma once

#include "common/wire/bridge.h"
#include "common/wire/channel.h"

typedef struct {
    sb_arena arena;
    sb_channel channel;
    sb_bridge_limits limits;
    const char *request_id; // of the call, once it is sent
} bridge_session;

SB_RESULT session_open(bridge_session *session);
// Anything but success becomes an error, with the bridge's own code.
SB_RESULT session_ask(bridge_session *session, unsigned operation, sb_bridge_args args,
                      sb_bridge_reply *reply);
// All that `args` asks for of a file or listing, from one snapshot.
SB_RESULT session_fetch(bridge_session *session, unsigned operation, sb_bridge_args args, sb_buffer *content);
