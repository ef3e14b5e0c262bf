// One sandbox, for one command. The back end is chosen by the build.
#pragma once

#include "common/os/confine.h"
#include "common/store/site.h"
#include "common/wire/channel.h"

typedef struct sandbox sb_sandbox;

// Starts building all that does not depend on the view. Call it before confinement. The command's
// streams are relayed from and to those that this process was started with.
SB_RESULT sandbox_begin(sb_site *site, uint32_t caller_umask, sb_sandbox **sandbox);
// What the launcher has to keep when it confines itself, to clean up after the sandbox.
os_grant sandbox_grant(const sb_sandbox *sandbox);
// Hands over the view, to be built while the caller does something else.
SB_RESULT sandbox_furnish(sb_sandbox *sandbox, const sb_view_plan *plan);
// Runs the command, obeying `cancel_run` and `resize_run` from the host, and ends it if the host
// leaves or the lock on `vouched` is free. However this returns, none of the command's processes is alive.
SB_RESULT sandbox_run(sb_sandbox *sandbox, sb_arena *arena, const sb_view_plan *plan, os_dir vouched,
                      sb_channel *host, sb_run_result *result);
// Waits until the view is gone too.
void sandbox_end(sb_sandbox *sandbox);
