// The body of a binary patch, streamed in constant memory.
#pragma once

#include "fsreader/patch_output.h"

// Both sides are written in full, so that the patch also applies in reverse.
SB_RESULT binary_patch_write(patch_output *out, const patch_side *before, const patch_side *after);
