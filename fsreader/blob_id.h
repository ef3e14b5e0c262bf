// The name that git gives to a file's content.
#pragma once

#include "fsreader/patch.h"

enum { BLOB_ID_DIGITS = 40 };

// SHA-1 in hexadecimal; all zeros for a side where there is nothing.
SB_RESULT blob_id(sb_arena *arena, const patch_side *side, const char **id);
