// A draft as a patch: its very bytes for a program, coloured and escaped for a person.
#pragma once

#include "host/core/host.h"

// Starts as {.out = ...}.
typedef struct {
    sb_output *out;
    bool in_hunk;
    bool mid_line; // the last piece ended inside a line, which has this style
    sb_style style;
} patch_painter;

void patch_paint(patch_painter *painter, sb_bytes piece);

// Stops early, with no failure, once there is something to read on `stop`, which may be OS_NONE.
SB_RESULT diff_show(sb_host *host, const char *draft, sb_output *out, os_handle stop);
