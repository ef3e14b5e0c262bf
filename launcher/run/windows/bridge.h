// The launcher's end of the read bridge: a named pipe that only the run's container and its user can open.
// A thread of its own serves it.
#pragma once

#include "common/os/windows/native.h"
#include "common/wire/messages.h"

typedef struct pipe_bridge pipe_bridge;

// `container` may be NULL. The bridge lasts until this process ends.
SB_RESULT bridge_begin(const sb_bridge_limits *limits, PSID container, pipe_bridge **bridge);
const char *bridge_address(const pipe_bridge *bridge);
// True once there is a verdict that has to end the run.
bool bridge_objects(pipe_bridge *bridge);
// Once the command is dead: what it sent last is judged too. The verdict may have no `code`.
sb_denial bridge_end(pipe_bridge *bridge);
