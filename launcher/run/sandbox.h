// One sandbox, for one command. The back end is chosen by the build.
#pragma once

#include "common/os/confine.h"
#include "common/store/site.h"
#include "common/wire/channel.h"

typedef struct sandbox sb_sandbox;

typedef struct {
    uint32_t caller_umask;
    bool framed; // the streams will be pipes of the launcher's, not those that it was started with
    const char *bridge_clients; // their directory, if it was started with streams to the bridge's fsreader
} sandbox_start;

// Starts building all that does not depend on the view. Call it before confinement.
SB_RESULT sandbox_begin(sb_site *site, const sandbox_start *start, sb_sandbox **sandbox);
// What the launcher has to keep when it confines itself, to clean up after the sandbox.
os_grant sandbox_grant(const sb_sandbox *sandbox);
// Hands over the view, to be built while the caller does something else. A plan without a command leaves
// it waiting for one. The command's input, output and errors are relayed from and to `streams`, which
// are closed when it is over.
SB_RESULT sandbox_furnish(sb_sandbox *sandbox, const sb_view_plan *plan, const os_handle streams[3],
                          os_dir vouched);
// Hands over the command for a view that was furnished without one. The plan has the same view.
// This too may give SB_STALE_VIEW.
SB_RESULT sandbox_aim(sb_sandbox *sandbox, const sb_view_plan *plan);
// Runs the command, obeying `cancel_run` and `resize_run` from the host, and ends it if the host
// leaves or the lock on `vouched` is free. However this returns, none of the command's processes is alive.
// SB_STALE_VIEW if the host's files have changed under a waiting view; then nothing has run.
SB_RESULT sandbox_run(sb_sandbox *sandbox, sb_arena *arena, const sb_view_plan *plan, sb_channel *host,
                      sb_run_result *result);
// Waits until the view is gone too.
void sandbox_end(sb_sandbox *sandbox);
