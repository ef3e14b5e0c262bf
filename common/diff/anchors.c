#include "common/diff/anchors.h"

enum { ABSENT = 0, REPEATED = -1 };

// For each id, one more than its only index.
static int32_t *places_in(sb_arena *arena, id_sequence side, uint32_t id_limit)
{
    int32_t *places = SB_NEW(arena, int32_t, id_limit);
    for (uint32_t i = 0; i < side.count; i++)
        places[side.ids[i]] = places[side.ids[i]] == ABSENT ? (int32_t)i + 1 : REPEATED;
    return places;
}

static anchor_list unique_pairs(sb_arena *arena, id_sequence a, id_sequence b, uint32_t id_limit)
{
    SB_SCOPED_ARENA scratch = {0};
    const int32_t *in_a = places_in(&scratch, a, id_limit), *in_b = places_in(&scratch, b, id_limit);
    anchor_list pairs = {SB_NEW(arena, anchor, a.count), 0};
    for (uint32_t i = 0; i < a.count; i++)
        if (in_a[a.ids[i]] > 0 && in_b[a.ids[i]] > 0)
            pairs.items[pairs.count++] = (anchor){i, (uint32_t)in_b[a.ids[i]] - 1};
    return pairs;
}

static uint32_t count_below(const uint32_t *sorted, uint32_t count, uint32_t value)
{
    if (!count || sorted[count - 1] < value)
        return count;
    uint32_t below = 0;
    for (; count > 1; count -= count / 2)
        below += sorted[below + count / 2 - 1] < value ? count / 2 : 0;
    return below;
}

// A pair's rank is the number of pairs that can come before it. Returns how many ranks there are.
static uint32_t rank_pairs(sb_arena *arena, anchor_list pairs, uint32_t *ranks)
{
    uint32_t *lowest_b = SB_NEW(arena, uint32_t, pairs.count), count = 0;
    for (uint32_t i = 0; i < pairs.count; i++) {
        ranks[i] = count_below(lowest_b, count, pairs.items[i].b);
        lowest_b[ranks[i]] = pairs.items[i].b;
        count = SB_MAX(count, ranks[i] + 1);
    }
    return count;
}

anchor_list anchors_find(sb_arena *arena, id_sequence a, id_sequence b, uint32_t id_limit)
{
    SB_SCOPED_ARENA scratch = {0};
    anchor_list pairs = unique_pairs(&scratch, a, b, id_limit);
    uint32_t *ranks = SB_NEW(&scratch, uint32_t, pairs.count);
    uint32_t count = rank_pairs(&scratch, pairs, ranks);
    anchor_list chain = {SB_NEW(arena, anchor, count), count};
    // The nearest earlier pair of the rank below is always one that fits.
    for (uint32_t i = pairs.count; count > 0; i--)
        if (ranks[i - 1] == count - 1)
            chain.items[--count] = pairs.items[i - 1];
    return chain;
}
