// The command's environment: the plan's, with each path as the run knows it, and what Windows needs.
#pragma once

#include "launcher/run/windows/confinement.h"

// Set to anything, it leaves Node and Python as they are.
#define NO_ADAPTERS_VARIABLE "YCODE_SANDBOX_NO_ADAPTERS"

// The run's name for a path of the host's.
const char *variables_translate(sb_arena *arena, const sb_confinement *confinement, const char *path);
sb_texts variables_build(sb_arena *arena, const sb_confinement *confinement, const sb_view_plan *plan);
// As CreateProcess takes them. It sorts the list.
wchar_t *variables_block(sb_arena *arena, sb_texts variables);
// With backslashes.
const char *variables_spell(sb_arena *arena, const char *path);
