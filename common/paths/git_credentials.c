#include "common/paths/git_credentials.h"

#include "common/base/text.h"
#include "common/git/config.h"

#include <ctype.h>
#include <string.h>

static bool is_secret_setting(const char *line)
{
    static const char *const endings[] = {"extraheader", "password", "pass", "token", "secret"};
    size_t start = strspn(line, " \t#;"), size = strcspn(line + start, " \t=");
    if (line[start] == '[')
        return false;
    for (size_t i = 0; i < SB_COUNT(endings); i++) {
        size_t length = strlen(endings[i]);
        if (size >= length && text_starts_with(line + start + size - length, endings[i]))
            return true;
    }
    return strstr(line, "password=") != NULL; // a helper written out in place
}

// Over HTTP a user name alone is often the token. Over SSH it is only a name.
static void add_without_user(sb_bytes line, const char *lower, sb_buffer *clean)
{
    size_t copied = 0;
    for (const char *at = lower; (at = strstr(at, "://"));) {
        bool over_ssh = at - lower >= 3 && text_starts_with(at - 3, "ssh");
        at += 3;
        size_t user = strcspn(at, "/ \t\"\r\n");
        while (user && at[user - 1] != '@')
            user--;
        if (!user || (over_ssh && !memchr(at, ':', user)))
            continue;
        buffer_add(clean, line.data + copied, (size_t)(at - lower) - copied);
        copied = (size_t)(at - lower) + user;
    }
    buffer_add(clean, line.data + copied, line.size - copied);
}

static sb_bytes next_line(sb_bytes *rest)
{
    const uint8_t *end = memchr(rest->data, '\n', rest->size);
    sb_bytes line = {rest->data, end ? (size_t)(end - rest->data) + 1 : rest->size};
    *rest = (sb_bytes){rest->data + line.size, rest->size - line.size};
    return line;
}

bool git_looks_like_config(sb_bytes content)
{
    for (sb_bytes rest = text_without_bom(content); rest.size;) {
        sb_bytes line = next_line(&rest);
        size_t at = 0;
        while (at < line.size && isspace(line.data[at]))
            at++;
        if (at < line.size && line.data[at] != '#' && line.data[at] != ';')
            return line.data[at] == '[';
    }
    return false;
}

// It starts with two object ids.
bool git_looks_like_reflog(sb_bytes content)
{
    size_t at = 0, size = 0;
    for (int id = 0; id < 2; id++, at++) {
        for (size = 0; at < content.size && isxdigit(content.data[at]); at++)
            size++;
        if ((size != 40 && size != 64) || at == content.size || content.data[at] != ' ')
            return false;
    }
    return true;
}

// The other lines quote commit messages, which are in the history anyway.
static bool may_quote_address(const char *line)
{
    return strstr(line, "\tpull ") || strstr(line, "\tfetch ") || strstr(line, "\tclone: ");
}

bool git_credentials_remove(sb_bytes config, sb_buffer *clean)
{
    size_t before = clean->size;
    bool is_reflog = git_looks_like_reflog(config);
    SB_SCOPED_BUFFER lower = {0};
    for (sb_bytes rest = config; rest.size;) {
        sb_bytes line = is_reflog ? next_line(&rest) : git_config_next(&rest);
        buffer_resize(&lower, line.size);
        for (size_t i = 0; i < line.size; i++)
            lower.data[i] = (uint8_t)tolower(line.data[i]);
        if (is_reflog && !may_quote_address(buffer_text(&lower)))
            buffer_add(clean, line.data, line.size);
        else if (is_reflog || !is_secret_setting(buffer_text(&lower)))
            add_without_user(line, buffer_text(&lower), clean);
    }
    return clean->size - before != config.size;
}
