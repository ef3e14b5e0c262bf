#pragma once

#include "common/wire/messages.h"

// Fits Windows' 32-bit exit code into the result, and notes the cause of an ending that is known to come
// from the container.
void ending_describe(sb_arena *arena, const char *program, uint32_t code, sb_run_result *result);
