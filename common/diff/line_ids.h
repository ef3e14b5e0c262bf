// Numbers lines by their content, so that the search compares integers.
#pragma once

#include "common/diff/lines.h"
#include "common/diff/subsequence.h"

typedef struct {
    id_sequence sequence;
    uint32_t *lines; // the line that each id came from
} line_ids;

// Leaves out lines that the other side lacks, as they cannot be common. Returns a number above every
// id, or 0, with the results untouched, if a side is empty.
uint32_t line_ids_assign(sb_arena *arena, line_list before, line_list after, line_ids *old, line_ids *new);
