#include "common/git/config.h"

#include "common/base/text.h"

#include <ctype.h>
#include <string.h>

static bool is_blank(uint8_t byte)
{
    return byte == ' ' || byte == '\t' || byte == '\r';
}

static sb_bytes from(sb_bytes text, size_t offset)
{
    return (sb_bytes){text.data + offset, text.size - offset};
}

static sb_bytes past_blanks(sb_bytes text)
{
    while (text.size && is_blank(*text.data))
        text = from(text, 1);
    return text;
}

bool git_config_is_heading(sb_bytes part)
{
    part = past_blanks(text_without_bom(part));
    return part.size && *part.data == '[';
}

static size_t heading_size(sb_bytes text)
{
    bool quoted = false;
    size_t at = 0;
    while (at < text.size && text.data[at] != '\n') {
        uint8_t byte = text.data[at++];
        quoted ^= byte == '"';
        at += byte == '\\' && at < text.size && text.data[at] != '\n';
        if (byte == ']' && !quoted)
            break;
    }
    sb_bytes after = past_blanks(from(text, at));
    return after.size && *after.data == '\n' ? text.size - after.size + 1 : at;
}

// A backslash joins the next line unless it is escaped itself, or in a comment.
static size_t line_size(sb_bytes text)
{
    bool quoted = false, comment = false, escaped = false;
    for (size_t at = 0; at < text.size; at++) {
        uint8_t byte = text.data[at];
        if (byte == '\n' && !escaped)
            return at + 1;
        quoted ^= byte == '"' && !escaped;
        comment |= (byte == '#' || byte == ';') && !quoted && !escaped;
        escaped = escaped ? byte == '\r' : byte == '\\' && !comment;
    }
    return text.size;
}

sb_bytes git_config_next(sb_bytes *rest)
{
    sb_bytes part = {rest->data, git_config_is_heading(*rest) ? heading_size(*rest) : line_size(*rest)};
    *rest = from(*rest, part.size);
    return part;
}

// Takes any blanks, and then the word in either case.
static bool take_word(sb_bytes *text, const char *word)
{
    for (*text = past_blanks(*text); *word; word++, *text = from(*text, 1))
        if (!text->size || tolower(*text->data) != *word)
            return false;
    return true;
}

static const char *unquoted(sb_arena *arena, sb_bytes text)
{
    char *value = arena_alloc(arena, text.size + 1);
    size_t size = 0, kept = 0;
    bool quoted = false;
    for (size_t at = 0; at < text.size; at++) {
        uint8_t byte = text.data[at];
        if (byte == '\n' || (!quoted && (byte == '#' || byte == ';')))
            break;
        bool escaped = byte == '\\' && at + 1 < text.size;
        if (escaped) {
            at += 1 + (text.data[at + 1] == '\r' && at + 2 < text.size);
            byte = text.data[at];
        }
        if (byte == '"' && !escaped)
            quoted = !quoted;
        else if (byte != '\n')
            value[size++] = (char)(escaped && byte == 'n' ? '\n' : escaped && byte == 't' ? '\t' : byte);
        kept = quoted || !is_blank(byte) ? size : kept;
    }
    value[kept] = 0;
    return value;
}

sb_texts git_config_values(sb_arena *arena, sb_bytes config, const char *section, const char *key)
{
    sb_texts values = {0};
    bool inside = false;
    for (sb_bytes rest = text_without_bom(config); rest.size;) {
        sb_bytes part = git_config_next(&rest);
        if (git_config_is_heading(part))
            inside = take_word(&part, "[") && take_word(&part, section) &&
                     take_word(&part, strchr(section, ' ') ? "\"" : "]");
        else if (inside && take_word(&part, key) && take_word(&part, "="))
            SB_PUSH(arena, &values, unquoted(arena, past_blanks(part)));
    }
    return values;
}

const char *git_config_value(sb_arena *arena, sb_bytes config, const char *section, const char *key)
{
    sb_texts values = git_config_values(arena, config, section, key);
    return values.count ? values.items[values.count - 1] : NULL;
}
