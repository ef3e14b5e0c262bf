#include "common/diff/three_way.h"

typedef struct {
    line_list lines;
    line_changes changes;
    size_t next;
    int64_t shift; // from a line of the base to the same line here, below the changes that were taken
} side;

static uint32_t next_start(const side *self)
{
    return self->next < self->changes.count ? self->changes.items[self->next].before.start : UINT32_MAX;
}

static bool take_if_touching(side *self, uint32_t *end)
{
    if (next_start(self) > *end)
        return false;
    const line_change *change = &self->changes.items[self->next++];
    self->shift = (int64_t)change->after.end - change->before.end;
    *end = SB_MAX(*end, change->before.end);
    return true;
}

static void add(sb_buffer *out, sb_bytes text)
{
    buffer_add(out, text.data, text.size);
}

line_ranges three_way_merge(sb_arena *arena, line_list base, line_list ours, line_list theirs, sb_buffer *out)
{
    side one = {ours, line_diff(arena, base, ours)}, other = {theirs, line_diff(arena, base, theirs)};
    line_ranges overlaps = {0};
    uint32_t at = 0;
    for (uint32_t start; (start = SB_MIN(next_start(&one), next_start(&other))) != UINT32_MAX;) {
        add(out, lines_between(base, (line_range){at, start}));
        side one_before = one, other_before = other;
        for (at = start; take_if_touching(&one, &at) || take_if_touching(&other, &at);)
            continue;
        line_range in_ours = {(uint32_t)(start + one_before.shift), (uint32_t)(at + one.shift)};
        line_range in_theirs = {(uint32_t)(start + other_before.shift), (uint32_t)(at + other.shift)};
        sb_bytes our_text = lines_between(ours, in_ours), their_text = lines_between(theirs, in_theirs);
        bool by_us = one.next > one_before.next, by_them = other.next > other_before.next;
        if (by_us && by_them && !bytes_equal(our_text, their_text))
            SB_PUSH(arena, &overlaps, in_theirs);
        add(out, by_us ? our_text : their_text);
    }
    add(out, lines_between(base, (line_range){at, base.count}));
    return overlaps;
}
