// Why this system cannot isolate a run. Several causes end in the same failed call, so the settings
// behind them are looked at.
#pragma once

#include "common/base/error.h"

typedef struct {
    const char *cause; // a name for programs; NULL if none was found
    const char *remedy;
} sb_diagnosis;

// `components` is the directory of the roles.
sb_diagnosis diagnose(sb_arena *arena, sb_error failure, const char *components);
