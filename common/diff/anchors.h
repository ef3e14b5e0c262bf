// Ids that occur once on each side. They keep a diff aligned across moves too long to search for.
#pragma once

#include "common/diff/subsequence.h"

// Its index on each side.
typedef struct {
    uint32_t a, b;
} anchor;

typedef struct {
    anchor *items;
    uint32_t count;
} anchor_list;

// The longest list that is in order on both sides.
anchor_list anchors_find(sb_arena *arena, id_sequence a, id_sequence b, uint32_t id_limit);
