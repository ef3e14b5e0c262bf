// An overlay cannot have a directory with a mount in it as a layer. So the directories on the way to each
// mount are made anew, and what is in them is mounted piece by piece.
#pragma once

#include "common/os/handle.h"

bool patchwork_is_needed(const char *directory);
// A detached, read-only tree in which no socket can be connected to. Call it before skeleton_enter.
SB_RESULT patchwork_make(const char *directory, os_handle *tree);
