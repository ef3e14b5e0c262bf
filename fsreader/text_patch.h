// The hunks of a unified diff.
#pragma once

#include "common/diff/hunks.h"
#include "fsreader/patch_output.h"

// Starts as {before, after}, and takes the hunks in their order.
typedef struct {
    line_list before, after;
    sb_bytes heading;  // the nearest line above the hunk that looks like the start of a definition
    uint32_t searched; // lines above this one were looked at for earlier hunks
} text_patcher;

SB_RESULT text_patch_write_hunk(patch_output *out, text_patcher *writer, const text_hunk *hunk);
SB_RESULT text_patch_write(patch_output *out, line_list before, line_list after);
