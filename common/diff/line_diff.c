#include "common/diff/line_diff.h"

#include "common/diff/line_ids.h"
#include "common/diff/line_slide.h"
#include "common/diff/subsequence.h"

static bool same_line(line_list before, uint32_t i, line_list after, uint32_t j)
{
    return bytes_equal(lines_at(before, i), lines_at(after, j));
}

static line_change without_common_ends(line_list before, line_list after)
{
    uint32_t shorter = SB_MIN(before.count, after.count), head = 0, tail = 0;
    while (head < shorter && same_line(before, head, after, head))
        head++;
    while (head + tail < shorter && same_line(before, before.count - tail - 1, after, after.count - tail - 1))
        tail++;
    return (line_change){{head, before.count - tail}, {head, after.count - tail}};
}

static void add_unless_empty(sb_arena *arena, line_changes *changes, line_change change)
{
    if (change.before.start < change.before.end || change.after.start < change.after.end)
        SB_PUSH(arena, changes, change);
}

static line_changes between_common_lines(sb_arena *arena, line_change middle, line_ids before, line_ids after)
{
    line_changes changes = {0};
    line_change rest = middle;
    for (uint32_t i = 0, j = 0; i < before.sequence.count; i++) {
        if (!before.sequence.common[i])
            continue;
        while (!after.sequence.common[j])
            j++;
        line_change gap = {{rest.before.start, middle.before.start + before.lines[i]},
                           {rest.after.start, middle.after.start + after.lines[j++]}};
        add_unless_empty(arena, &changes, gap);
        rest.before.start = gap.before.end + 1;
        rest.after.start = gap.after.end + 1;
    }
    add_unless_empty(arena, &changes, rest);
    return changes;
}

static line_list lines_in(line_list lines, line_range range)
{
    return lines_slice(lines, range.start, range.end - range.start);
}

line_changes line_diff(sb_arena *arena, line_list before, line_list after)
{
    SB_SCOPED_ARENA scratch = {0};
    line_change middle = without_common_ends(before, after);
    line_ids old = {0}, new = {0};
    uint32_t id_limit =
        line_ids_assign(&scratch, lines_in(before, middle.before), lines_in(after, middle.after), &old, &new);
    if (id_limit)
        subsequence_mark(old.sequence, new.sequence, id_limit);
    line_changes changes = between_common_lines(arena, middle, old, new);
    line_slide(&changes, before, after);
    return changes;
}
