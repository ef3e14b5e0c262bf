// The host's own credentials in the directories that a run reads.
#pragma once

#include "common/wire/messages.h"
#include "launcher/run/beside.h"

// Adds the paths of those that the caller could read.
SB_RESULT credentials_find(sb_arena *arena, sb_texts *paths);
