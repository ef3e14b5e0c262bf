// Sets a run's programs up to use its proxy.
#pragma once

#include "common/wire/messages.h"

// Writes Node's preload into the directory, which is the run's own, and adds to the plan's environment.
SB_RESULT clients_set_up(sb_arena *arena, const char *directory, uint16_t proxy_port, sb_view_plan *plan);
