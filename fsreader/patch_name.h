// A path as a patch spells it.
#pragma once

#include "common/base/memory.h"

// The prefix and the path; in quotes, with C escapes, if they hold anything but visible UTF-8.
const char *patch_name(sb_arena *arena, const char *prefix, const char *path);
