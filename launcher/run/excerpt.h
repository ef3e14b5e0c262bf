// The head and the tail of a stream, in bounded memory.
#pragma once

#include "common/wire/messages.h"

// Starts as {limit}. A limit of 0 keeps nothing.
typedef struct {
    uint64_t limit;
    uint64_t total;
    sb_buffer kept;
} sb_excerpt;

void excerpt_add(sb_excerpt *excerpt, sb_bytes bytes);
// It points into the excerpt.
sb_kept_output excerpt_finish(sb_excerpt *excerpt);
