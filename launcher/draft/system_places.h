// What every run has of this system, whatever the policy says.
#pragma once

#include "common/base/memory.h"

// Each is the path or a directory above it, or NULL.
typedef struct {
    const char *shared;     // the host's own is there
    const char *own;        // a private one takes its place
    const char *credential; // it is masked, or closed to the caller anyway
} system_places;

system_places system_places_of(sb_arena *arena, const char *path);

// The caller's variables that are passed on here only. The list ends in NULL.
extern const char *const system_variables[];
// The entry of this name, or NULL. The name may be followed by `=` and a value.
const char **system_find_variable(sb_texts variables, const char *name);
