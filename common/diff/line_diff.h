// Which lines differ between two texts.
#pragma once

#include "common/diff/lines.h"

// Lines count from 0, and `end` is not included. An empty range is the gap above line `start`.
typedef struct {
    uint32_t start;
    uint32_t end;
} line_range;

typedef struct {
    line_range before;
    line_range after;
} line_change;

typedef SB_LIST(line_change) line_changes;

// The changes are in order, with at least one common line between any two, and depend on nothing but
// the texts. They cover the fewest lines possible, unless that is more than 2,000.
line_changes line_diff(sb_arena *arena, line_list before, line_list after);
