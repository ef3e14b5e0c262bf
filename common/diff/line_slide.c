#include "common/diff/line_slide.h"

// The limits keep the work for one change constant.
enum { MAX_SLIDE = 64, MAX_INDENT = 64 };
enum { BLANK = -1, TAB_WIDTH = 8, MID_PARAGRAPH_COST = 3 };

// The lines that a change inserts or deletes, and how far they can move.
typedef struct {
    line_list lines;
    line_range range;
    uint32_t up, down;
} block;

static int indent_of(sb_bytes line)
{
    int indent = 0;
    for (size_t i = 0; i < SB_MIN(line.size, MAX_INDENT); i++) {
        if (line.data[i] == '\n' || line.data[i] == '\r')
            return BLANK;
        if (line.data[i] != ' ' && line.data[i] != '\t')
            break;
        indent += line.data[i] == '\t' ? TAB_WIDTH : 1;
    }
    return indent;
}

// An edge reads best below a blank line and above a line that is little indented.
static int cost_of_edge(line_list lines, uint32_t at)
{
    if (at == 0 || at == lines.count)
        return 0;
    int indent = indent_of(lines_at(lines, at));
    if (indent == BLANK)
        return 1 + (at + 1 < lines.count ? SB_MAX(indent_of(lines_at(lines, at + 1)), 0) : 0);
    return indent + (indent_of(lines_at(lines, at - 1)) == BLANK ? 0 : MID_PARAGRAPH_COST);
}

static line_range shifted(line_range range, int32_t by)
{
    return (line_range){range.start + (uint32_t)by, range.end + (uint32_t)by};
}

static int cost_of(const block *moved, int32_t by)
{
    line_range range = shifted(moved->range, by);
    return cost_of_edge(moved->lines, range.start) + cost_of_edge(moved->lines, range.end);
}

static int32_t best_shift(const block *moved)
{
    int32_t best = -(int32_t)moved->up;
    for (int32_t by = best + 1; by <= (int32_t)moved->down; by++)
        if (cost_of(moved, by) <= cost_of(moved, best))
            best = by;
    return best;
}

static bool same_lines(line_list lines, uint32_t i, uint32_t j)
{
    return bytes_equal(lines_at(lines, i), lines_at(lines, j));
}

static block block_within(line_list lines, line_range range, uint32_t above, uint32_t below)
{
    uint32_t up = 0, down = 0;
    while (up < SB_MIN(above, MAX_SLIDE) && same_lines(lines, range.start - up - 1, range.end - up - 1))
        up++;
    while (down < SB_MIN(below, MAX_SLIDE) && same_lines(lines, range.start + down, range.end + down))
        down++;
    return (block){lines, range, up, down};
}

static line_change slid(line_change change, const line_change *previous, const line_change *next,
                        line_list before, line_list after)
{
    bool inserts = change.before.start == change.before.end;
    if (!inserts && change.after.start != change.after.end)
        return change;
    uint32_t above = change.before.start - (previous ? previous->before.end : 0);
    uint32_t below = (next ? next->before.start : before.count) - change.before.end;
    block moved = inserts ? block_within(after, change.after, above, below)
                          : block_within(before, change.before, above, below);
    int32_t by = previous && moved.up == above ? -(int32_t)above
                 : next && moved.down == below ? (int32_t)below
                                               : best_shift(&moved);
    return (line_change){shifted(change.before, by), shifted(change.after, by)};
}

static line_change joined(line_change first, line_change second)
{
    return (line_change){{first.before.start, second.before.end}, {first.after.start, second.after.end}};
}

void line_slide(line_changes *changes, line_list before, line_list after)
{
    line_change *all = changes->items;
    size_t kept = 0;
    for (size_t i = 0; i < changes->count; i++) {
        const line_change *next = i + 1 < changes->count ? &all[i + 1] : NULL;
        line_change change = all[i];
        do {
            if (kept && all[kept - 1].before.end == change.before.start)
                change = joined(all[--kept], change);
            change = slid(change, kept ? &all[kept - 1] : NULL, next, before, after);
        } while (kept && all[kept - 1].before.end == change.before.start);
        all[kept++] = change;
    }
    changes->count = kept;
}
