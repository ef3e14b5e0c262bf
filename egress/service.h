// The network of one run, from its plan until the host closes it.
#pragma once

#include "common/wire/serve.h"

// Reads the system's settings. Call it before confinement.
SB_RESULT service_prepare(void);
SB_RESULT service_open(const sb_call *call);
// Serves connections until `close_network`. Its reply is the questions, and then what was refused.
SB_RESULT service_watch(const sb_call *call);
