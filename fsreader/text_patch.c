#include "fsreader/text_patch.h"

#include "common/diff/line_diff.h"

enum { CONTEXT_LINES = 3, HEADING_BYTES = 80 };

typedef struct {
    patch_output *out;
    line_list before, after;
    sb_bytes heading;  // the nearest line above the hunk that looks like the start of a definition
    uint32_t searched; // lines above this one were looked at for earlier hunks
} hunk_writer;

static bool starts_definition(sb_bytes line)
{
    uint8_t first = line.data[0];
    return (first >= 'a' && first <= 'z') || (first >= 'A' && first <= 'Z') || first == '_' || first == '$';
}

static sb_bytes as_heading(sb_bytes line)
{
    size_t size = SB_MIN(line.size, HEADING_BYTES);
    while (size > 1 && size < line.size && (line.data[size] & 0xc0) == 0x80)
        size--;
    while (line.data[size - 1] <= ' ')
        size--;
    return (sb_bytes){line.data, size};
}

static void find_heading(hunk_writer *writer, uint32_t hunk_start)
{
    uint32_t at = hunk_start;
    while (at > writer->searched && !starts_definition(lines_at(writer->before, at - 1)))
        at--;
    if (at > writer->searched)
        writer->heading = as_heading(lines_at(writer->before, at - 1));
    writer->searched = hunk_start;
}

static void add_range(sb_buffer *out, char sign, line_range range)
{
    unsigned count = range.end - range.start;
    if (count == 1)
        buffer_format(out, " %c%u", sign, range.start + 1);
    else
        buffer_format(out, " %c%u,%u", sign, range.start + (count > 0), count);
}

static void add_hunk_header(hunk_writer *writer, line_change span)
{
    sb_buffer *out = writer->out->pending;
    find_heading(writer, span.before.start);
    buffer_add_text(out, "@@");
    add_range(out, '-', span.before);
    add_range(out, '+', span.after);
    buffer_add_text(out, writer->heading.size ? " @@ " : " @@");
    buffer_add(out, writer->heading.data, writer->heading.size);
    buffer_add_text(out, "\n");
}

static SB_RESULT write_lines(patch_output *out, char sign, line_list lines, line_range range)
{
    for (uint32_t i = range.start; i < range.end; i++) {
        sb_bytes line = lines_at(lines, i);
        buffer_add(out->pending, &sign, 1);
        SB_TRY(patch_output_add(out, line));
        if (line.data[line.size - 1] != '\n')
            buffer_add_text(out->pending, "\n\\ No newline at end of file\n");
    }
    return SB_OK;
}

static SB_RESULT write_hunk(hunk_writer *writer, const line_change *first, const line_change *last)
{
    uint32_t above = SB_MIN(first->before.start, CONTEXT_LINES);
    uint32_t below = SB_MIN(writer->before.count - last->before.end, CONTEXT_LINES);
    line_change span = {{first->before.start - above, last->before.end + below},
                        {first->after.start - above, last->after.end + below}};
    add_hunk_header(writer, span);
    uint32_t at = span.before.start;
    for (const line_change *change = first; change <= last; change++) {
        SB_TRY(write_lines(writer->out, ' ', writer->before, (line_range){at, change->before.start}));
        SB_TRY(write_lines(writer->out, '-', writer->before, change->before));
        SB_TRY(write_lines(writer->out, '+', writer->after, change->after));
        at = change->before.end;
    }
    return write_lines(writer->out, ' ', writer->before, (line_range){at, span.before.end});
}

sb_error text_patch_write(patch_output *out, line_list before, line_list after)
{
    SB_SCOPED_ARENA arena = {0};
    line_changes changes = line_diff(&arena, before, after);
    hunk_writer writer = {.out = out, .before = before, .after = after};
    const line_change *all = changes.items;
    for (size_t first = 0, last = 0; last < changes.count; last++) {
        if (last + 1 < changes.count &&
            all[last + 1].before.start - all[last].before.end <= 2 * CONTEXT_LINES)
            continue;
        SB_TRY(write_hunk(&writer, &all[first], &all[last]));
        first = last + 1;
    }
    return SB_OK;
}
