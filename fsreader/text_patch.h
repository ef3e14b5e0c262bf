// The hunks of a unified diff.
#pragma once

#include "common/diff/lines.h"
#include "fsreader/patch_output.h"

SB_RESULT text_patch_write(patch_output *out, line_list before, line_list after);
