#include "common/diff/lines.h"

#include <string.h>

static uint32_t line_end(sb_bytes text, uint32_t start)
{
    const uint8_t *newline = memchr(text.data + start, '\n', text.size - start);
    return newline ? (uint32_t)(newline - text.data) + 1 : (uint32_t)text.size;
}

bool lines_split(sb_arena *arena, sb_bytes text, line_list *lines)
{
    if (text.size > LINES_MAX_BYTES)
        return false;
    uint32_t count = 0;
    for (uint32_t at = 0; at < text.size; at = line_end(text, at))
        if (++count > LINES_MAX_COUNT)
            return false;
    uint32_t *starts = SB_NEW(arena, uint32_t, count + 1);
    for (uint32_t i = 0; i < count; i++)
        starts[i + 1] = line_end(text, starts[i]);
    *lines = (line_list){text.data, starts, count};
    return true;
}
