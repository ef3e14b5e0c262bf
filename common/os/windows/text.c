// Windows' own conversions replace a lone surrogate, which a file's name may have.
#include "common/os/windows/native.h"

#include <string.h>

enum { REPLACEMENT = 0xfffd, BEYOND_16_BITS = 0x10000, LAST_CHARACTER = 0x10ffff };

static uint32_t take_character(sb_bytes text, size_t *at)
{
    static const uint32_t least[] = {0, 0x80, 0x800, BEYOND_16_BITS};
    uint8_t first = text.data[(*at)++];
    if (first < 0x80)
        return first;
    size_t more = first >= 0xf0 ? 3 : first >= 0xe0 ? 2 : 1;
    if (first < 0xc0 || first > 0xf4 || more > text.size - *at)
        return REPLACEMENT;
    uint32_t character = first & (0x3fU >> more);
    for (size_t i = 0; i < more; i++) {
        if ((text.data[*at + i] & 0xc0) != 0x80)
            return REPLACEMENT;
        character = character << 6 | (text.data[*at + i] & 0x3f);
    }
    *at += more;
    return character < least[more] || character > LAST_CHARACTER ? REPLACEMENT : character;
}

wchar_t *windows_wide_bytes(sb_arena *arena, sb_bytes text, size_t *count)
{
    wchar_t *wide = SB_NEW(arena, wchar_t, text.size + 1);
    *count = 0;
    for (size_t at = 0; at < text.size;) {
        uint32_t character = take_character(text, &at);
        if (character >= BEYOND_16_BITS) {
            wide[(*count)++] = (wchar_t)(HIGH_SURROGATE_START + ((character - BEYOND_16_BITS) >> 10));
            character = LOW_SURROGATE_START + (character & 0x3ff);
        }
        wide[(*count)++] = (wchar_t)character;
    }
    return wide;
}

wchar_t *windows_wide(sb_arena *arena, const char *text)
{
    size_t count;
    return windows_wide_bytes(arena, bytes_of(text), &count);
}

static char *put_character(char *at, uint32_t character)
{
    static const uint8_t marks[] = {0, 0xc0, 0xe0, 0xf0};
    int more = (character >= 0x80) + (character >= 0x800) + (character >= BEYOND_16_BITS);
    *at++ = (char)(marks[more] | character >> 6 * more);
    while (more--)
        *at++ = (char)(0x80 | (character >> 6 * more & 0x3f));
    return at;
}

char *windows_text(sb_arena *arena, const wchar_t *wide, size_t count)
{
    count = count == SIZE_MAX ? wcslen(wide) : count;
    char *text = arena_alloc(arena, 3 * count + 1), *at = text;
    for (size_t i = 0; i < count; i++) {
        uint32_t character = wide[i];
        if (i + 1 < count && IS_SURROGATE_PAIR(wide[i], wide[i + 1]))
            character = BEYOND_16_BITS + ((character & 0x3ff) << 10 | (wide[++i] & 0x3ff));
        at = put_character(at, character);
    }
    return text;
}

// Backslashes are special only before a quote, the closing one included.
void windows_quote(sb_buffer *line, const char *argument)
{
    if (line->size)
        buffer_add_text(line, " ");
    if (*argument && !strpbrk(argument, " \t\n\v\"")) {
        buffer_add_text(line, argument);
        return;
    }
    buffer_add_text(line, "\"");
    while (*argument) {
        size_t slashes = strspn(argument, "\\");
        char next = argument[slashes];
        buffer_add(line, argument, slashes);
        if (!next || next == '"')
            buffer_add(line, argument, slashes);
        if (next)
            buffer_format(line, "%s%c", next == '"' ? "\\" : "", next);
        argument += slashes + (next != 0);
    }
    buffer_add_text(line, "\"");
}
