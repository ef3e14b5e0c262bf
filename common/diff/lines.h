// A text as a list of lines. A line includes its newline, which only the last one can lack.
#pragma once

#include "common/base/memory.h"

// With both sides at these limits, a diff needs about 400 MiB.
enum { LINES_MAX_BYTES = 64 << 20, LINES_MAX_COUNT = 4 << 20 };

typedef struct {
    const uint8_t *text;    // borrowed
    const uint32_t *starts; // and, after them, the size of the text
    uint32_t count;
} line_list;

// False if the text is beyond a limit.
SB_MUST_USE bool lines_split(sb_arena *arena, sb_bytes text, line_list *lines);

static inline sb_bytes lines_at(line_list lines, uint32_t index)
{
    return (sb_bytes){lines.text + lines.starts[index], lines.starts[index + 1] - lines.starts[index]};
}

static inline line_list lines_slice(line_list lines, uint32_t start, uint32_t count)
{
    return (line_list){lines.text, lines.starts + start, count};
}
