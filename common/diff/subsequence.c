// Myers's search from both ends. Once it has cost too much, the sequences are cut at their anchors, and
// a piece that is still too costly is cut wherever the search got furthest.
#include "common/diff/subsequence.h"

#include "common/diff/anchors.h"

#include <stdlib.h>

// Edits that a front may spend. The first search runs once, so it can afford more.
enum { FIRST_BUDGET = 1024, PIECE_BUDGET = 256 };

// A search from one end. After x ids of `a` and y ids of `b`, it is on diagonal x - y.
typedef struct {
    const uint32_t *a, *b;
    int32_t a_count, b_count;
    int32_t step;      // 1, or -1 from the far end
    int32_t low, high; // every other diagonal between these is current
    int32_t *reach;    // the greatest x on each diagonal
} front;

typedef struct {
    uint32_t a, b;
} cut_point;

static front front_from(id_sequence a, id_sequence b, int32_t step, int32_t *reach)
{
    return (front){.a = step > 0 ? a.ids : a.ids + a.count - 1,
                   .b = step > 0 ? b.ids : b.ids + b.count - 1,
                   .a_count = (int32_t)a.count,
                   .b_count = (int32_t)b.count,
                   .step = step,
                   .reach = reach};
}

static front advanced(front f, int32_t edits)
{
    f.reach[-edits - 1] = f.reach[edits + 1] = -1;
    f.low = edits <= f.b_count ? -edits : -f.b_count + (edits - f.b_count) % 2;
    f.high = edits <= f.a_count ? edits : f.a_count - (edits - f.a_count) % 2;
    for (ptrdiff_t k = f.low; k <= f.high; k += 2) {
        ptrdiff_t edge = SB_MIN(f.a_count, f.b_count + k);
        ptrdiff_t x = SB_MAX(f.reach[k - 1] + 1, f.reach[k + 1]);
        while (x < edge && f.a[x * f.step] == f.b[(x - k) * f.step])
            x++;
        f.reach[k] = (int32_t)SB_MIN(x, edge);
    }
    return f;
}

static cut_point point_on(const front *f, int32_t k)
{
    int32_t x = f->reach[k], y = x - k;
    return f->step > 0 ? (cut_point){(uint32_t)x, (uint32_t)y}
                       : (cut_point){(uint32_t)(f->a_count - x), (uint32_t)(f->b_count - y)};
}

static bool fronts_meet(const front *forward, const front *backward, cut_point *cut)
{
    int32_t last = forward->a_count - forward->b_count;
    if ((last - forward->low - backward->low) % 2)
        return false;
    int32_t high = SB_MIN(forward->high, last - backward->low);
    for (int32_t k = SB_MAX(forward->low, last - backward->high); k <= high; k += 2) {
        if (forward->reach[k] + backward->reach[last - k] >= forward->a_count) {
            *cut = point_on(forward, k);
            return true;
        }
    }
    return false;
}

static int32_t progress(const front *f, int32_t k)
{
    return 2 * f->reach[k] - k;
}

static int32_t furthest_diagonal(const front *f)
{
    int32_t best = f->low, last = f->a_count - f->b_count;
    for (int32_t k = f->low; k <= f->high; k += 2) {
        int32_t gain = progress(f, k) - progress(f, best);
        if (gain > 0 || (gain == 0 && abs(last - k) < abs(last - best)))
            best = k;
    }
    return best;
}

static cut_point furthest_point(const front *forward, const front *backward)
{
    int32_t ahead = furthest_diagonal(forward), behind = furthest_diagonal(backward);
    return progress(forward, ahead) >= progress(backward, behind) ? point_on(forward, ahead)
                                                                  : point_on(backward, behind);
}

// True if the cut lies on a shortest path. Never inlined, to keep its arrays out of the recursion.
__attribute__((noinline)) static bool find_cut(id_sequence a, id_sequence b, int32_t budget, cut_point *cut)
{
    int32_t reach[2][2 * FIRST_BUDGET + 3];
    front forward = advanced(front_from(a, b, 1, reach[0] + FIRST_BUDGET + 1), 0);
    front backward = advanced(front_from(a, b, -1, reach[1] + FIRST_BUDGET + 1), 0);
    for (int32_t edits = 1; edits <= budget; edits++) {
        forward = advanced(forward, edits);
        if (fronts_meet(&forward, &backward, cut))
            return true;
        backward = advanced(backward, edits);
        if (fronts_meet(&forward, &backward, cut))
            return true;
    }
    *cut = furthest_point(&forward, &backward);
    return false;
}

static id_sequence part(id_sequence whole, uint32_t start, uint32_t end)
{
    return (id_sequence){whole.ids + start, whole.common + start, end - start};
}

// True if both sides have something left.
static bool mark_common_ends(id_sequence *a, id_sequence *b)
{
    uint32_t head = 0;
    for (; head < a->count && head < b->count && a->ids[head] == b->ids[head]; head++)
        a->common[head] = b->common[head] = true;
    *a = part(*a, head, a->count);
    *b = part(*b, head, b->count);
    while (a->count && b->count && a->ids[a->count - 1] == b->ids[b->count - 1])
        a->common[--a->count] = b->common[--b->count] = true;
    return a->count && b->count;
}

// Only the smaller half recurses, so the depth is logarithmic.
static void mark_piece(id_sequence a, id_sequence b, int32_t budget)
{
    while (mark_common_ends(&a, &b)) {
        cut_point cut;
        find_cut(a, b, budget, &cut);
        id_sequence a_halves[] = {part(a, 0, cut.a), part(a, cut.a, a.count)};
        id_sequence b_halves[] = {part(b, 0, cut.b), part(b, cut.b, b.count)};
        bool larger = 2 * (cut.a + cut.b) < a.count + b.count;
        mark_piece(a_halves[!larger], b_halves[!larger], budget);
        a = a_halves[larger];
        b = b_halves[larger];
    }
}

static void mark_between_anchors(id_sequence a, id_sequence b, uint32_t id_limit)
{
    SB_SCOPED_ARENA scratch = {0};
    anchor_list anchors = anchors_find(&scratch, a, b, id_limit);
    anchor from = {0};
    SB_EACH(to, anchors) {
        mark_piece(part(a, from.a, to->a), part(b, from.b, to->b), PIECE_BUDGET);
        from = *to;
    }
    mark_piece(part(a, from.a, a.count), part(b, from.b, b.count), PIECE_BUDGET);
}

void subsequence_mark(id_sequence a, id_sequence b, uint32_t id_limit)
{
    cut_point cut;
    if (!mark_common_ends(&a, &b))
        return;
    if (find_cut(a, b, FIRST_BUDGET, &cut)) {
        mark_piece(part(a, 0, cut.a), part(b, 0, cut.b), FIRST_BUDGET);
        mark_piece(part(a, cut.a, a.count), part(b, cut.b, b.count), FIRST_BUDGET);
    } else {
        mark_between_anchors(a, b, id_limit);
    }
}
