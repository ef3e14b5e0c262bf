#include "fsreader/patch_name.h"

#include "common/base/text.h"

#include <string.h>

// The size of the first character, or 0 if it needs escaping.
static size_t plain_size(const char *text)
{
    uint8_t first = (uint8_t)*text;
    if (first < 0x80)
        return first >= ' ' && first != 0x7f && first != '"' && first != '\\';
    sb_bytes character = {(const uint8_t *)text, strnlen(text, first >= 0xf0 ? 4 : first >= 0xe0 ? 3 : 2)};
    SB_SCOPED_BUFFER shown = {0};
    text_escape(&shown, character, "");
    return bytes_equal(buffer_bytes(&shown), character) ? character.size : 0;
}

static void add_escape(sb_buffer *out, char byte)
{
    static const char named[] = "\a\b\t\n\v\f\r\"\\", letters[] = "abtnvfr\"\\";
    const char *found = strchr(named, byte);
    if (found)
        buffer_format(out, "\\%c", letters[found - named]);
    else
        buffer_format(out, "\\%03o", (uint8_t)byte);
}

const char *patch_name(sb_arena *arena, const char *prefix, const char *path)
{
    SB_SCOPED_BUFFER name = {0};
    for (const char *at = path; *at;) {
        size_t size = plain_size(at);
        if (size)
            buffer_add(&name, at, size);
        else
            add_escape(&name, *at);
        at += SB_MAX(size, 1);
    }
    const char *quote = name.size == strlen(path) ? "" : "\"";
    return arena_format(arena, "%s%s%s%s", quote, prefix, buffer_text(&name), quote);
}
