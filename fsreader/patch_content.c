#include "fsreader/patch_content.h"

#include "common/base/text.h"

#include <string.h>

// The probe covers all that text_is_binary looks at.
enum { PROBE_BYTES = 8 * 1024, COMPARE_BYTES = 32 * 1024 };

static SB_RESULT read_memory(void *source, uint64_t offset, void *into, size_t size)
{
    memcpy(into, (const uint8_t *)source + offset, size);
    return SB_OK;
}

// Replaces the side with a copy in memory, unless it is binary or too large.
static SB_RESULT load_if_text(sb_arena *arena, patch_side *side)
{
    if (side->size > LINES_MAX_BYTES)
        return SB_OK;
    uint8_t probe[PROBE_BYTES];
    size_t size = (size_t)side->size, probed = SB_MIN(size, sizeof probe);
    if (probed)
        SB_TRY(side->read(side->source, 0, probe, probed));
    if (probed && text_is_binary((sb_bytes){probe, probed}))
        return SB_OK;
    uint8_t *text = memcpy(arena_alloc(arena, size), probe, probed);
    if (size > probed)
        SB_TRY(side->read(side->source, probed, text + probed, size - probed));
    *side = (patch_side){side->mode, size, read_memory, text};
    return SB_OK;
}

static bool is_loaded(const patch_side *side)
{
    return side->read == read_memory;
}

static SB_RESULT compare(const patch_side *before, const patch_side *after, bool *same)
{
    uint8_t old[COMPARE_BYTES], new[COMPARE_BYTES];
    *same = before->size == after->size;
    for (uint64_t at = 0; *same && at < before->size; at += COMPARE_BYTES) {
        size_t size = (size_t)SB_MIN(before->size - at, COMPARE_BYTES);
        SB_TRY(before->read(before->source, at, old, size));
        SB_TRY(after->read(after->source, at, new, size));
        *same = memcmp(old, new, size) == 0;
    }
    return SB_OK;
}

static bool split(sb_arena *arena, const patch_side *side, line_list *lines)
{
    return is_loaded(side) && lines_split(arena, (sb_bytes){side->source, (size_t)side->size}, lines);
}

sb_error patch_content_read(sb_arena *arena, patch_side before, patch_side after, patch_content *content)
{
    if (after.size <= LINES_MAX_BYTES)
        SB_TRY(load_if_text(arena, &before));
    if (is_loaded(&before))
        SB_TRY(load_if_text(arena, &after));
    bool same;
    SB_TRY(compare(&before, &after, &same));
    *content =
        (patch_content){.kind = same ? CONTENT_SAME : CONTENT_BINARY, .before = before, .after = after};
    if (!same && split(arena, &after, &content->after_lines) && split(arena, &before, &content->before_lines))
        content->kind = CONTENT_TEXT;
    return SB_OK;
}
