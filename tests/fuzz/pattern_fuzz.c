// The input is a path, a NUL, and the text of a .gitignore file. Any text is safe to match, and on
// patterns without brackets or escapes the verdict is that of a plain, slow matcher.
#include "common/paths/pattern.h"
#include "tests/fuzz/fuzz.h"

#include <string.h>

// The slow matcher takes exponential time.
enum { SLOW_MAX = 20 };

static bool fits(const char *pattern, const char *text, bool starts_component)
{
    size_t stars = strspn(pattern, "*");
    const char *rest = pattern + stars;
    if (stars > 1 && starts_component && !*rest)
        return true;
    if (stars > 1 && starts_component && *rest == '/') {
        const char *slash = strchr(text, '/');
        return fits(rest + 1, text, true) || (slash && fits(pattern, slash + 1, true));
    }
    if (stars)
        return fits(rest, text, false) || (*text && *text != '/' && fits(pattern, text + 1, false));
    if (!*pattern || !*text)
        return *pattern == *text;
    return (*pattern == '?' ? *text != '/' : *pattern == *text) && fits(pattern + 1, text + 1, *text == '/');
}

static pattern_verdict slow_verdict(char *line, const char *path, bool is_directory)
{
    bool negated = *line == '!';
    line += negated;
    char *last = strrchr(line, '/');
    if (last && !last[1]) {
        *last = 0;
        if (!is_directory)
            return PATTERN_SILENT;
    }
    const char *slash = strrchr(path, '/'), *text = strchr(line, '/') || !slash ? path : slash + 1;
    if (!fits(line + (*line == '/'), text, true))
        return PATTERN_SILENT;
    return negated ? PATTERN_NEGATED : PATTERN_MATCHES;
}

static void compare_with_slow(sb_arena *arena, const char *line, const char *path, bool is_directory)
{
    if (strlen(line) > SLOW_MAX || strlen(path) > SLOW_MAX || strpbrk(line, "[\\ #"))
        return;
    pattern_list list = {0};
    patterns_add(arena, &list, line);
    REQUIRE(patterns_match(&list, path, is_directory) ==
            slow_verdict(arena_text(arena, line), path, is_directory));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    SB_SCOPED_ARENA arena = {0};
    const uint8_t *end = memchr(data, 0, size);
    if (!end)
        return 0;
    // The path stays in the fuzzer's own block, where the sanitizer sees a read before its start.
    const char *path = (const char *)data;
    sb_bytes text = {end + 1, size - (size_t)(end + 1 - data)};
    pattern_list list = {0};
    patterns_add_lines(&arena, &list, text);
    // Whatever speaks of a file speaks of a directory too.
    pattern_verdict of_file = patterns_match(&list, path, false),
                    of_directory = patterns_match(&list, path, true);
    REQUIRE(of_file == PATTERN_SILENT || of_directory != PATTERN_SILENT);
    if (!strstr(arena_format(&arena, "/%s/", path), "//")) {
        const char *line = arena_copy(&arena, text.data, text.size);
        compare_with_slow(&arena, line, path, false);
        compare_with_slow(&arena, line, path, true);
    }
    return 0;
}
