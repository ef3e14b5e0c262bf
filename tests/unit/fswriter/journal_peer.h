// The rig's journal serves beside the test: in a process on Linux, and on a thread on Windows.
#pragma once

#include "common/wire/serve.h"
#include "journald/journal.h"

// Takes over the client's channel and directory. `own` is the test's end of that channel.
void peer_start(journal_client client, const sb_route *routes, sb_channel *own);
// Once `own` is closed. True if the journal ended well, or had not started.
bool peer_await(void);
