// What every view has at a host path, whatever the policy says.
#pragma once

#include "common/base/memory.h"

// Each is the path or a directory above it, or NULL.
typedef struct {
    const char *shared;     // the host's own is there
    const char *own;        // a private one takes its place
    const char *credential; // it is masked, or closed to the caller anyway
} system_places;

system_places system_places_of(sb_arena *arena, const char *path);
