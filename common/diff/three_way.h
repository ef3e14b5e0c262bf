// Joins two edits of one text. As in git, changes that touch each other overlap, unless they are the same.
#pragma once

#include "common/diff/hunks.h"

// In lines of `theirs`.
typedef SB_LIST(line_range) line_ranges;

// Adds the merged text to `out`, which is of use only if no overlap is returned.
line_ranges three_way_merge(sb_arena *arena, line_list base, line_list ours, line_list theirs,
                            sb_buffer *out);
