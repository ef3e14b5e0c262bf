// What a command installed into its private home, which goes with the run.
#pragma once

#include "common/base/memory.h"

sb_texts leftovers_describe(sb_arena *arena, const char *home);
