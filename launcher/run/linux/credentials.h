// The host's own credentials in the directories that a run reads.
#pragma once

#include "common/wire/messages.h"

// Adds the paths of those that the caller could read.
SB_RESULT credentials_find(sb_arena *arena, sb_texts *paths);
// Adds the secrets that lie directly in these directories, as in a folder of scripts on PATH.
void credentials_find_beside(sb_arena *arena, sb_texts directories, sb_texts *paths);
