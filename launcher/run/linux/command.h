// The command's life, as init sees it.
#pragma once

#include "common/wire/channel.h"
#include "launcher/run/fence/linux/fence.h"
#include "launcher/run/linux/bridge.h"
#include "launcher/run/linux/memory_draft.h"

// Starts it, passes on the launcher's signals, and returns once every other process is dead. It serves
// the bridge meanwhile, unless that is NULL. `fence` is NULL where there are namespaces, and `draft` where
// there are none. The result says `stopped` if its denial ended the run.
SB_RESULT command_run(sb_arena *arena, const sb_view_plan *plan, os_handle streams[3], sb_channel *launcher,
                      init_bridge *bridge, const run_doors *doors, const sb_fence *fence, memory_draft *draft,
                      sb_run_result *result);
