#include "common/base/text.h"

#include <string.h>

enum { BINARY_PROBE_BYTES = 8000 };

// Controls, separators and Unicode's default-ignorable code points.
static const uint32_t invisible[][2] = {
    {0x00, 0x1f},     {0x7f, 0x9f},       {0xad, 0xad},       {0x34f, 0x34f},     {0x61c, 0x61c},
    {0x115f, 0x1160}, {0x17b4, 0x17b5},   {0x180b, 0x180f},   {0x200b, 0x200f},   {0x2028, 0x202e},
    {0x2060, 0x206f}, {0x3164, 0x3164},   {0xfe00, 0xfe0f},   {0xfeff, 0xfeff},   {0xffa0, 0xffa0},
    {0xfff0, 0xfffb}, {0x1bca0, 0x1bca3}, {0x1d173, 0x1d17a}, {0xe0000, 0xe0fff},
};

bool text_starts_with(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

bool text_equal(const char *a, const char *b)
{
    return strcmp(a, b) == 0;
}

int text_order(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

// The length of the character at the start, or 0 if it is not valid UTF-8.
static size_t decode(const uint8_t *at, size_t left, uint32_t *point)
{
    static const uint32_t smallest[] = {0, 0, 0x80, 0x800, 0x10000};
    *point = *at;
    if (*at < 0x80)
        return 1;
    size_t size = *at >= 0xf0 ? 4 : *at >= 0xe0 ? 3 : 2;
    if (*at < 0xc0 || *at > 0xf4 || size > left)
        return 0;
    *point &= 0x7fU >> size;
    for (size_t i = 1; i < size; i++) {
        if ((at[i] & 0xc0) != 0x80)
            return 0;
        *point = *point << 6 | (at[i] & 0x3f);
    }
    bool surrogate = *point >= 0xd800 && *point <= 0xdfff;
    return *point >= smallest[size] && *point <= 0x10ffff && !surrogate ? size : 0;
}

bool text_is_utf8(sb_bytes text)
{
    uint32_t point;
    for (size_t at = 0, size; at < text.size; at += size) {
        size = decode(text.data + at, text.size - at, &point);
        if (!size)
            return false;
    }
    return true;
}

bool text_contains(sb_bytes text, const char *needle)
{
    size_t size = strlen(needle);
    for (size_t at = 0; at + size <= text.size; at++) {
        const uint8_t *first = memchr(text.data + at, *needle, text.size - size - at + 1);
        if (!first)
            return false;
        if (memcmp(first, needle, size) == 0)
            return true;
        at = (size_t)(first - text.data);
    }
    return false;
}

bool text_is_binary(sb_bytes content)
{
    return content.size && memchr(content.data, 0, SB_MIN(content.size, BINARY_PROBE_BYTES));
}

sb_bytes text_without_bom(sb_bytes text)
{
    bool marked = text.size >= 3 && memcmp(text.data, "\xef\xbb\xbf", 3) == 0;
    return marked ? (sb_bytes){text.data + 3, text.size - 3} : text;
}

bool texts_include(sb_texts texts, const char *text)
{
    SB_EACH(each, texts)
        if (text_equal(*each, text))
            return true;
    return false;
}

const char *text_plural(uint64_t count)
{
    return count == 1 ? "" : "s";
}

const char *text_size(sb_arena *arena, uint64_t bytes)
{
    static const char *const units[] = {"KiB", "MiB", "GiB", "TiB"};
    if (bytes < SB_KIB)
        return arena_format(arena, "%u byte%s", (unsigned)bytes, text_plural(bytes));
    size_t unit = 0;
    for (; bytes >= SB_MIB && unit + 1 < SB_COUNT(units); unit++)
        bytes /= SB_KIB;
    return arena_format(arena, "%u.%u %s", (unsigned)(bytes / SB_KIB),
                        (unsigned)(bytes % SB_KIB * 10 / SB_KIB), units[unit]);
}

char *text_hex(sb_arena *arena, sb_bytes bytes)
{
    char *hex = arena_alloc(arena, bytes.size * 2 + 1);
    for (size_t i = 0; i < bytes.size * 2; i++)
        hex[i] = "0123456789abcdef"[bytes.data[i / 2] >> (i % 2 ? 0 : 4) & 15];
    return hex;
}

static bool is_invisible(uint32_t point)
{
    for (size_t i = 0; i < SB_COUNT(invisible) && invisible[i][0] <= point; i++)
        if (point <= invisible[i][1])
            return true;
    return false;
}

// Most text is printable ASCII, and is copied a stretch at a time. False at the end of the text.
static bool copy_plain(sb_buffer *out, sb_bytes text, size_t *at)
{
    size_t from = *at, end = from;
    while (end < text.size && text.data[end] >= ' ' && text.data[end] <= '~')
        end++;
    if (end > from)
        buffer_add(out, text.data + from, end - from);
    *at = end;
    return end < text.size;
}

void text_escape(sb_buffer *out, sb_bytes text, const char *keep)
{
    uint32_t point;
    for (size_t at = 0, size; copy_plain(out, text, &at); at += SB_MAX(size, 1)) {
        size = decode(text.data + at, text.size - at, &point);
        if (size && (!is_invisible(point) || (point && size == 1 && strchr(keep, (int)point))))
            buffer_add(out, text.data + at, size);
        else if (size > 1)
            buffer_format(out, "\\u{%x}", point);
        else if (text.data[at] == '\n')
            buffer_add_text(out, "\\n");
        else
            buffer_format(out, "\\x%02x", text.data[at]);
    }
}

const char *text_escaped(sb_arena *arena, const char *text)
{
    SB_SCOPED_BUFFER escaped = {0};
    text_escape(&escaped, bytes_of(text), "");
    return arena_text(arena, buffer_text(&escaped));
}

void text_repair(sb_buffer *out, sb_bytes text)
{
    uint32_t point;
    for (size_t at = 0, size; copy_plain(out, text, &at); at += SB_MAX(size, 1)) {
        size = decode(text.data + at, text.size - at, &point);
        if (size)
            buffer_add(out, text.data + at, size);
        else
            buffer_add_text(out, "\xef\xbf\xbd");
    }
}
