// A line diff in the pieces that a person reviews: changes that are near each other, with their context.
#pragma once

#include "common/diff/line_diff.h"

typedef struct {
    const line_change *first;
    const line_change *last;
    line_change span; // with the context
} text_hunk;

typedef SB_LIST(text_hunk) text_hunks;

text_hunks hunks_find(sb_arena *arena, line_list before, line_list after);
// Adds the old text with only the chosen hunks applied.
void hunks_apply(line_list before, line_list after, text_hunks hunks, const bool *chosen, sb_buffer *out);
sb_bytes lines_between(line_list lines, line_range range);
