// A long common subsequence, in linear space and close to linear time.
#pragma once

#include "common/base/memory.h"

typedef struct {
    const uint32_t *ids;
    bool *common; // all false at first
    uint32_t count;
} id_sequence;

// Sets `common` for the members on both sides. No subsequence is longer, unless even the longest
// leaves out more than 2,000 ids. Every id is below the limit.
void subsequence_mark(id_sequence a, id_sequence b, uint32_t id_limit);
