#include "common/diff/hunks.h"

enum { CONTEXT_LINES = 3 };

text_hunks hunks_find(sb_arena *arena, line_list before, line_list after)
{
    line_changes changes = line_diff(arena, before, after);
    text_hunks hunks = {0};
    const line_change *first = changes.items;
    SB_EACH(last, changes) {
        if (last + 1 < changes.items + changes.count &&
            last[1].before.start - last->before.end <= 2 * CONTEXT_LINES)
            continue;
        uint32_t above = SB_MIN(first->before.start, CONTEXT_LINES);
        uint32_t below = SB_MIN(before.count - last->before.end, CONTEXT_LINES);
        line_change span = {{first->before.start - above, last->before.end + below},
                            {first->after.start - above, last->after.end + below}};
        SB_PUSH(arena, &hunks, (text_hunk){first, last, span});
        first = last + 1;
    }
    return hunks;
}

sb_bytes lines_between(line_list lines, line_range range)
{
    if (range.start == range.end)
        return bytes_of("");
    return (sb_bytes){lines.text + lines.starts[range.start],
                      lines.starts[range.end] - lines.starts[range.start]};
}

static void add_lines(sb_buffer *out, line_list lines, line_range range)
{
    sb_bytes text = lines_between(lines, range);
    buffer_add(out, text.data, text.size);
}

void hunks_apply(line_list before, line_list after, text_hunks hunks, const bool *chosen, sb_buffer *out)
{
    uint32_t at = 0;
    for (size_t i = 0; i < hunks.count; i++) {
        if (!chosen[i])
            continue;
        add_lines(out, before, (line_range){at, hunks.items[i].span.before.start});
        add_lines(out, after, hunks.items[i].span.after);
        at = hunks.items[i].span.before.end;
    }
    add_lines(out, before, (line_range){at, before.count});
}
