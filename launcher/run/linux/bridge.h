// Init's end of the read bridge: a socket inside the sandbox, and the streams to the bridge's fsreader.
// Nothing here ever blocks, but for bridge_end.
#pragma once

#include "launcher/run/bridge_relay.h"

// Where a run finds the clients.
#define BRIDGE_CLIENTS "/run/ycode-sandbox-bridge"
// Private and writable, and unlike /tmp not a place that scripts empty.
#define BRIDGE_ADDRESS "/dev/shm/.ycode-sandbox-bridge"

typedef struct {
    bridge_relay relay;
    os_handle events; // readable when bridge_serve has something to do
    int64_t due;      // and by then at the latest
    os_handle listener;
    bool accepting, awaits_reader;
} init_bridge;

// Call it once confined, since Landlock lets a command connect only to sockets made under its own rules.
// It adds the clients' variables to the environment, and listens at `place`, where BRIDGE_ADDRESS leads.
SB_RESULT bridge_begin(sb_arena *arena, const sb_bridge_limits *limits, const char *clients,
                       const char *place, sb_texts *environment, init_bridge **bridge);
// A denial with a `code` has to end the run.
sb_denial bridge_serve(init_bridge *bridge);
// Once the command is dead: what it sent last is judged too.
sb_denial bridge_end(init_bridge *bridge);
