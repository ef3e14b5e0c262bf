#include "fsreader/text_patch.h"

enum { HEADING_BYTES = 80 };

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

static void find_heading(text_patcher *writer, uint32_t hunk_start)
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

static void add_hunk_header(sb_buffer *out, text_patcher *writer, line_change span)
{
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

sb_error text_patch_write_hunk(patch_output *out, text_patcher *writer, const text_hunk *hunk)
{
    add_hunk_header(out->pending, writer, hunk->span);
    uint32_t at = hunk->span.before.start;
    for (const line_change *change = hunk->first; change <= hunk->last; change++) {
        SB_TRY(write_lines(out, ' ', writer->before, (line_range){at, change->before.start}));
        SB_TRY(write_lines(out, '-', writer->before, change->before));
        SB_TRY(write_lines(out, '+', writer->after, change->after));
        at = change->before.end;
    }
    return write_lines(out, ' ', writer->before, (line_range){at, hunk->span.before.end});
}

sb_error text_patch_write(patch_output *out, line_list before, line_list after)
{
    SB_SCOPED_ARENA arena = {0};
    text_hunks hunks = hunks_find(&arena, before, after);
    text_patcher writer = {before, after};
    SB_EACH(hunk, hunks)
        SB_TRY(text_patch_write_hunk(out, &writer, hunk));
    return SB_OK;
}
