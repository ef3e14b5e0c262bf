#pragma once

#include "common/base/memory.h"

// Adds the secrets that lie directly in these directories, as in a folder of scripts on PATH.
void credentials_find_beside(sb_arena *arena, sb_texts directories, sb_texts *paths);
