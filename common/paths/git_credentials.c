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

bool git_credentials_remove(sb_bytes config, sb_buffer *clean)
{
    size_t before = clean->size;
    SB_SCOPED_BUFFER lower = {0};
    for (sb_bytes rest = config; rest.size;) {
        sb_bytes line = git_config_next(&rest);
        buffer_resize(&lower, line.size);
        for (size_t i = 0; i < line.size; i++)
            lower.data[i] = (uint8_t)tolower(line.data[i]);
        if (!is_secret_setting(buffer_text(&lower)))
            add_without_user(line, buffer_text(&lower), clean);
    }
    return clean->size - before != config.size;
}
