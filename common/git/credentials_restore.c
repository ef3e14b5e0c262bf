// Puts the credentials back into a configuration that a run has edited without them.
#include "common/base/text.h"
#include "common/git/config.h"
#include "common/paths/git_credentials.h"

#include <ctype.h>
#include <string.h>

enum { COMPARISONS_MAX = 20 * 1000 * 1000 };

// One part of a configuration. For the real one, `clean` is what a run reads of it.
typedef struct part {
    sb_bytes text, clean, heading, previous;
    bool done;                  // a secret has its place; a part of the edited one has got its secret
    const struct part *follows; // of a setting that was left out whole
} part;

typedef SB_LIST(part) part_list;

static sb_bytes trimmed(sb_bytes text)
{
    while (text.size && isspace(*text.data))
        text = (sb_bytes){text.data + 1, text.size - 1};
    while (text.size && isspace(text.data[text.size - 1]))
        text.size--;
    return text;
}

static part_list split(sb_arena *arena, sb_bytes config, bool only_secrets)
{
    part_list parts = {0};
    for (part each = {0}; config.size;) {
        SB_SCOPED_BUFFER clean = {0};
        each.text = git_config_next(&config);
        bool secret = git_credentials_remove(each.text, &clean);
        each.previous = each.clean.size ? each.clean : each.previous;
        each.clean = trimmed((sb_bytes){arena_copy(arena, clean.data, clean.size), clean.size});
        each.heading = git_config_is_heading(each.text) ? each.clean : each.heading;
        if (secret || !only_secrets)
            SB_PUSH(arena, &parts, each);
    }
    return parts;
}

// The size of a line up to and including the host of its first address; 0 if it has none.
static size_t up_to_host(sb_bytes clean)
{
    const char *text = (const char *)clean.data, *host = strstr(text, "://");
    return host ? (size_t)(host - text) + 3 + strcspn(host + 3, "/ \t\"\r\n") : 0;
}

// From the best match to the least: the same line, that line in a renamed section, another path on the
// same host. A credential never moves to another host.
enum { SAME_LINE, MOVED_LINE, SAME_HOST, MATCH_COUNT };

static bool take_place(sb_arena *arena, const part *secret, part *edited, int match)
{
    if (edited->done || (match != MOVED_LINE && !bytes_equal(secret->heading, edited->heading)))
        return false;
    if (match != SAME_HOST) {
        edited->done = bytes_equal(secret->clean, edited->clean);
        edited->text = edited->done ? secret->text : edited->text;
        return edited->done;
    }
    size_t size = up_to_host(secret->clean);
    if (!size || size != up_to_host(edited->clean) ||
        memcmp(secret->clean.data, edited->clean.data, size) != 0)
        return false;
    const char *real = arena_copy(arena, secret->text.data, secret->text.size);
    edited->text = bytes_of(arena_format(arena, "%.*s%s", (int)up_to_host(bytes_of(real)), real,
                                         (const char *)edited->clean.data + size));
    return edited->done = true;
}

// A blank line keeps a last backslash from joining what follows to a value.
static void add_line(sb_buffer *out, sb_bytes line)
{
    if (out->size && out->data[out->size - 1] != '\n')
        buffer_add_text(out, "\n");
    const char *end = buffer_text(out) + out->size;
    if ((out->size > 1 && text_equal(end - 2, "\\\n")) || (out->size > 2 && text_equal(end - 3, "\\\r\n")))
        buffer_add_text(out, "\n");
    buffer_add(out, line.data, line.size);
}

// A setting that was left out whole goes after the line that it followed, or else at the top of its section.
static part *place_of_setting(const part *secret, part_list edited)
{
    part *place = NULL;
    SB_EACH(each, edited) {
        if (!bytes_equal(each->heading, secret->heading))
            continue;
        if (secret->previous.size && bytes_equal(each->clean, secret->previous))
            return each;
        place = place ? place : each;
    }
    return place;
}

static void add_leftover(sb_buffer *out, const part *secret)
{
    if (!secret->clean.size) {
        add_line(out, secret->heading);
        add_line(out, secret->text);
        return;
    }
    sb_bytes line = trimmed(secret->text);
    add_line(out, bytes_of("# no longer in use: "));
    for (size_t i = 0; i < line.size; i++)
        buffer_add(out, line.data[i] == '\n' ? (const uint8_t *)"\n#" : line.data + i,
                   line.data[i] == '\n' ? 2 : 1);
    buffer_add_text(out, "\n");
}

bool git_credentials_restore(sb_bytes real, sb_bytes edited, sb_buffer *whole)
{
    SB_SCOPED_ARENA arena = {0};
    part_list secrets = split(&arena, real, true), parts = split(&arena, edited, false);
    if ((uint64_t)secrets.count * SB_MAX(parts.count, secrets.count) > COMPARISONS_MAX)
        return false;
    for (int match = 0; match < MATCH_COUNT; match++)
        SB_EACH(secret, secrets)
            for (size_t i = 0; secret->clean.size && !secret->done && i < parts.count; i++)
                secret->done = take_place(&arena, secret, &parts.items[i], match);
    SB_EACH(secret, secrets)
        secret->follows = secret->clean.size ? NULL : place_of_setting(secret, parts);
    SB_EACH(each, parts) {
        if (each > parts.items && git_config_is_heading(each[-1].text))
            buffer_add(whole, each->text.data, each->text.size);
        else
            add_line(whole, each->text);
        SB_EACH(secret, secrets)
            if (secret->follows == each)
                add_line(whole, secret->text);
    }
    SB_EACH(secret, secrets)
        if (!secret->done && !secret->follows)
            add_leftover(whole, secret);
    return true;
}
