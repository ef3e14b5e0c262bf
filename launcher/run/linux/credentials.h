// The host's own credentials in the system directories.
#pragma once

#include "common/base/error.h"

// Adds the paths of those that the caller could read.
SB_RESULT credentials_find(sb_arena *arena, sb_texts *paths);
