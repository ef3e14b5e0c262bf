#include "common/paths/pattern.h"

#include "common/base/text.h"

#include <string.h>

// A token below TOKEN_END stands for that byte, and TOKEN_SET + n for a member of the nth set.
typedef uint32_t token;
enum { TOKEN_END = 256, TOKEN_ANY, TOKEN_STAR, TOKEN_DIRECTORIES, TOKEN_SET };

typedef struct {
    uint8_t bits[32];
} byte_set;

// The first and the last eight bytes of a name, the outermost byte lowest.
typedef struct {
    uint64_t head;
    uint64_t tail;
} name_ends;

struct pattern {
    // What the last component must start and end with. This alone turns away nearly every path.
    name_ends ends;
    name_ends mask;
    const token *tokens;
    const byte_set *sets;
    const char *text;
    bool negated;
    bool directories_only;
    bool anchored;
};

typedef struct {
    sb_arena *arena;
    const uint8_t *at;
    const uint8_t *end;
    const uint8_t *bracket; // the next `]`, remembered so that a run of `[:` is parsed in linear time
    SB_LIST(token) tokens;
    SB_LIST(byte_set) sets;
} parser;

// As first and last bytes of ranges, since <ctype.h> depends on the locale.
static const struct {
    const char *name;
    const char *ranges;
} classes[] = {
    {"alnum", "09AZaz"},   {"alpha", "AZaz"},       {"blank", "  \t\t"}, {"cntrl", "\1\37\177\177"},
    {"digit", "09"},       {"graph", "!~"},         {"lower", "az"},     {"print", " ~"},
    {"punct", "!/:@[`{~"}, {"space", "  \t\n\r\r"}, {"upper", "AZ"},     {"xdigit", "09AFaf"},
};

static void set_add(byte_set *set, unsigned first, unsigned last)
{
    for (unsigned byte = first; byte <= last; byte++)
        set->bits[byte / 8] |= (uint8_t)(1U << byte % 8);
}

static bool set_add_class(byte_set *set, sb_bytes name)
{
    for (size_t i = 0; i < SB_COUNT(classes); i++) {
        if (!bytes_equal(name, bytes_of(classes[i].name)))
            continue;
        for (const char *range = classes[i].ranges; *range; range += 2)
            set_add(set, (uint8_t)range[0], (uint8_t)range[1]);
        return true;
    }
    return false;
}

static bool is_next(const parser *in, const char *text)
{
    size_t size = strlen(text);
    return (size_t)(in->end - in->at) >= size && memcmp(in->at, text, size) == 0;
}

static bool take(parser *in, const char *text)
{
    bool found = is_next(in, text);
    in->at += found ? strlen(text) : 0;
    return found;
}

static bool take_byte(parser *in, uint8_t *byte)
{
    take(in, "\\");
    if (in->at == in->end)
        return false;
    *byte = *in->at++;
    return true;
}

static bool take_class_name(parser *in, sb_bytes *name)
{
    if (!is_next(in, "[:"))
        return false;
    const uint8_t *first = in->at + 2;
    in->bracket = SB_MAX(in->bracket, first);
    while (in->bracket < in->end && *in->bracket != ']')
        in->bracket++;
    if (in->bracket == in->end || in->bracket == first || in->bracket[-1] != ':')
        return false;
    *name = (sb_bytes){first, (size_t)(in->bracket - first) - 1};
    in->at = in->bracket + 1;
    return true;
}

static bool parse_set_member(parser *in, byte_set *set)
{
    sb_bytes name;
    if (take_class_name(in, &name))
        return set_add_class(set, name);
    uint8_t first;
    if (!take_byte(in, &first))
        return false;
    uint8_t last = first;
    if (!is_next(in, "-]") && take(in, "-") && !take_byte(in, &last))
        return false;
    // To git, a backward range still holds its first byte.
    set_add(set, first, SB_MAX(first, last));
    return true;
}

static void add_token(parser *in, token added)
{
    SB_PUSH(in->arena, &in->tokens, added);
}

static bool parse_set(parser *in)
{
    byte_set set = {0};
    bool inverted = take(in, "!") || take(in, "^");
    do {
        if (!parse_set_member(in, &set))
            return false;
    } while (!take(in, "]"));
    for (size_t i = 0; inverted && i < sizeof set.bits; i++)
        set.bits[i] ^= 0xff;
    add_token(in, TOKEN_SET + (token)in->sets.count);
    SB_PUSH(in->arena, &in->sets, set);
    return true;
}

static bool is_separator(token each)
{
    return each == '/' || each == TOKEN_DIRECTORIES;
}

static void parse_stars(parser *in)
{
    bool several = false;
    while (take(in, "*"))
        several = true;
    bool starts_component = !in->tokens.count || is_separator(in->tokens.items[in->tokens.count - 1]);
    if (several && starts_component && (in->at == in->end || is_next(in, "/") || is_next(in, "\\/"))) {
        add_token(in, TOKEN_DIRECTORIES);
        // Only before a plain slash may `**` stand for no component at all.
        if (take(in, "/"))
            return;
    }
    add_token(in, TOKEN_STAR);
}

// False for an open bracket, an unknown class or a last backslash: such a pattern matches nothing.
static bool parse_token(parser *in)
{
    uint8_t byte;
    if (take(in, "["))
        return parse_set(in);
    if (take(in, "*"))
        parse_stars(in);
    else if (take(in, "?"))
        add_token(in, TOKEN_ANY);
    else if (take_byte(in, &byte))
        add_token(in, byte);
    else
        return false;
    return true;
}

static void note_ends(struct pattern *pattern, const token *tokens, size_t count)
{
    size_t size = 0;
    while (size < count && !is_separator(tokens[count - size - 1]))
        size++;
    const token *name = tokens + count - size;
    for (size_t i = 0; i < SB_MIN(size, 8) && name[i] < TOKEN_END; i++) {
        pattern->ends.head |= (uint64_t)name[i] << 8 * i;
        pattern->mask.head |= (uint64_t)0xff << 8 * i;
    }
    for (size_t i = 0; i < SB_MIN(size, 8) && name[size - i - 1] < TOKEN_END; i++) {
        pattern->ends.tail |= (uint64_t)name[size - i - 1] << 8 * i;
        pattern->mask.tail |= (uint64_t)0xff << 8 * i;
    }
}

static size_t size_without_trailing_spaces(sb_bytes line)
{
    size_t size = 0;
    for (size_t at = 0; at < line.size; at++) {
        if (line.data[at] == ' ')
            continue;
        if (line.data[at] == '\\' && at + 1 < line.size)
            at++;
        size = at + 1;
    }
    return size;
}

static void parse_marks(parser *in, struct pattern *pattern)
{
    pattern->negated = take(in, "!");
    pattern->directories_only = in->at < in->end && in->end[-1] == '/';
    in->end -= pattern->directories_only;
    pattern->anchored = memchr(in->at, '/', (size_t)(in->end - in->at)) != NULL;
    take(in, "/");
}

static bool add_line(sb_arena *arena, pattern_list *list, sb_bytes line)
{
    SB_SCOPED_ARENA scratch = {0};
    const uint8_t *end = line.data + size_without_trailing_spaces(line);
    parser in = {.arena = &scratch, .at = line.data, .end = end, .bracket = line.data};
    if (is_next(&in, "#"))
        return true;
    struct pattern pattern = {0};
    parse_marks(&in, &pattern);
    do {
        if (!parse_token(&in))
            return false;
    } while (in.at < in.end);
    note_ends(&pattern, in.tokens.items, in.tokens.count);
    add_token(&in, TOKEN_END);
    pattern.tokens = arena_copy(arena, in.tokens.items, in.tokens.count * sizeof(token));
    pattern.sets = arena_copy(arena, in.sets.items, in.sets.count * sizeof(byte_set));
    pattern.text = arena_copy(arena, line.data, line.size);
    SB_PUSH(arena, list, pattern);
    return true;
}

void patterns_add(sb_arena *arena, pattern_list *list, const char *line)
{
    add_line(arena, list, bytes_of(line));
}

bool pattern_is_well_formed(const char *line)
{
    SB_SCOPED_ARENA arena = {0};
    return add_line(&arena, &(pattern_list){0}, bytes_of(line));
}

static sb_bytes before_first(sb_bytes text, uint8_t byte)
{
    const uint8_t *found = memchr(text.data, byte, text.size);
    return found ? (sb_bytes){text.data, (size_t)(found - text.data)} : text;
}

void patterns_add_lines(sb_arena *arena, pattern_list *list, sb_bytes text)
{
    text = text_without_bom(text);
    for (size_t at = 0; at < text.size;) {
        sb_bytes line = before_first((sb_bytes){text.data + at, text.size - at}, '\n');
        at += line.size + 1;
        line.size -= line.size && line.data[line.size - 1] == '\r';
        add_line(arena, list, before_first(line, 0));
    }
}

static bool token_accepts(const struct pattern *pattern, token each, uint8_t byte)
{
    if (each <= TOKEN_END || byte == '/')
        return each == byte;
    return each == TOKEN_ANY || pattern->sets[each - TOKEN_SET].bits[byte / 8] >> byte % 8 & 1;
}

typedef struct {
    const token *next;
    const char *text;
} position;

// Gives the latest `*` one more byte or, failing that, the latest `**/` one more directory. Whatever an
// earlier wildcard could take, the latest can take too; so the time is at most pattern times path.
static bool retry(position *now, position *star, position *directories)
{
    if (star->next && *star->text && *star->text != '/') {
        star->text++;
        *now = *star;
        return true;
    }
    const char *slash = directories->next ? strchr(directories->text, '/') : NULL;
    if (!slash)
        return false;
    directories->text = slash + 1;
    *now = *directories;
    star->next = NULL;
    return true;
}

static bool tokens_match(const struct pattern *pattern, const char *text)
{
    position now = {pattern->tokens, text}, star = {0}, directories = {0};
    for (;;) {
        token each = *now.next++;
        if (each == TOKEN_STAR) {
            star = now;
        } else if (each == TOKEN_DIRECTORIES) {
            directories = now;
        } else if (*now.text && token_accepts(pattern, each, (uint8_t)*now.text)) {
            now.text++;
            star.next = each == '/' ? NULL : star.next;
        } else if (each == TOKEN_END && !*now.text) {
            return true;
        } else if (!retry(&now, &star, &directories)) {
            return false;
        }
    }
}

static name_ends ends_of(sb_bytes name)
{
    name_ends ends = {0};
    for (size_t i = 0; i < SB_MIN(name.size, 8); i++) {
        ends.head |= (uint64_t)name.data[i] << 8 * i;
        ends.tail |= (uint64_t)name.data[name.size - i - 1] << 8 * i;
    }
    return ends;
}

static bool ends_fit(const struct pattern *pattern, name_ends ends)
{
    return !(((ends.head & pattern->mask.head) ^ pattern->ends.head) |
             ((ends.tail & pattern->mask.tail) ^ pattern->ends.tail));
}

static const struct pattern *last_that_fits(const pattern_list *list, const char *path, bool is_directory)
{
    if (!list->count)
        return NULL;
    const char *slash = strrchr(path, '/');
    const char *name = slash ? slash + 1 : path;
    name_ends ends = ends_of(bytes_of(name));
    for (size_t i = list->count; i-- > 0;) {
        const struct pattern *pattern = &list->items[i];
        if (!ends_fit(pattern, ends) || (pattern->directories_only && !is_directory))
            continue;
        if (tokens_match(pattern, pattern->anchored ? path : name))
            return pattern;
    }
    return NULL;
}

pattern_verdict patterns_match(const pattern_list *list, const char *path, bool is_directory)
{
    const struct pattern *pattern = last_that_fits(list, path, is_directory);
    return !pattern ? PATTERN_SILENT : pattern->negated ? PATTERN_NEGATED : PATTERN_MATCHES;
}

const char *patterns_find(const pattern_list *list, const char *path, bool is_directory)
{
    const struct pattern *pattern = last_that_fits(list, path, is_directory);
    return pattern && !pattern->negated ? pattern->text : NULL;
}

const char *pattern_of_path(sb_arena *arena, const char *path)
{
    SB_SCOPED_BUFFER pattern = {0};
    buffer_add_text(&pattern, "/");
    for (; *path; path++)
        buffer_format(&pattern, "%s%c", strchr("\\*?[", *path) || (*path == ' ' && !path[1]) ? "\\" : "",
                      *path);
    return arena_text(arena, buffer_text(&pattern));
}
