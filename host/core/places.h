// Where things are unless the command line says otherwise. Roles resolve and judge these paths.
#pragma once

#include "common/wire/messages.h"

// Links are not looked at, so `..` stays.
SB_RESULT place_absolute(sb_arena *arena, const char *path, const char **absolute);
SB_RESULT place_home(sb_arena *arena, const char **home);
const char *place_state_root(sb_arena *arena, const char *home);
// The git work tree around `current`, unless that is or holds the home directory; else `current`.
const char *place_workspace(sb_arena *arena, const char *current, const char *home);
const char *place_policy(sb_arena *arena, const char *home);
// Whether the name, or what it leads to, lies in the workspace.
bool place_is_inside(sb_arena *arena, const char *workspace, const char *path);
