#include "common/paths/pattern.h"

#include <criterion/criterion.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

TestSuite(pattern, .timeout = 60);

static pattern_verdict verdict(const char *lines, const char *path, bool is_directory)
{
    SB_SCOPED_ARENA arena = {0};
    pattern_list list = {0};
    patterns_add_lines(&arena, &list, bytes_of(lines));
    return patterns_match(&list, path, is_directory);
}

#define MATCHES(lines, path) cr_expect_eq(verdict(lines, path, false), PATTERN_MATCHES)
#define SILENT(lines, path) cr_expect_eq(verdict(lines, path, false), PATTERN_SILENT)

Test(pattern, a_name_matches_at_any_depth)
{
    MATCHES(".env", "a/b/.env");
    MATCHES(".env.*", "a/.env.local");
    MATCHES("*.key", "a/.key");
    SILENT(".env", "a/.env.env");
    SILENT(".env", ".env/inside");
    SILENT("12345678-a-12345678", "12345678-b-12345678");
}

Test(pattern, a_slash_anchors)
{
    MATCHES("/a", "a");
    SILENT("/a", "b/a");
    MATCHES("a/b", "a/b");
    SILENT("a/b", "c/a/b");
}

Test(pattern, a_trailing_slash_wants_a_directory)
{
    SILENT(".ssh/", "a/.ssh");
    cr_expect_eq(verdict(".ssh/", "a/.ssh", true), PATTERN_MATCHES);
    cr_expect_eq(verdict("**/.git/hooks/", ".git/hooks", true), PATTERN_MATCHES);
    cr_expect_eq(verdict("/\n!\n//", "a", true), PATTERN_SILENT);
}

Test(pattern, the_last_fitting_line_decides)
{
    cr_expect_eq(verdict("*.c\n!a.c", "a.c", false), PATTERN_NEGATED);
    MATCHES("!a.c\n*.c", "a.c");
}

Test(pattern, comments_escapes_and_spaces)
{
    SILENT("#a", "#a");
    MATCHES("\\#a", "#a");
    MATCHES("\\!a", "!a");
    SILENT("\\*", "a");
    MATCHES("a  ", "a");
    MATCHES("a\\  ", "a ");
    MATCHES("a\\\\ ", "a\\");
    SILENT(" a", "a");
    SILENT("a\\", "a\\");
    MATCHES("\xef\xbb\xbfx\r\ny\r\n", "x");
}

Test(pattern, a_nul_ends_its_line)
{
    SB_SCOPED_ARENA arena = {0};
    pattern_list list = {0};
    patterns_add_lines(&arena, &list, (sb_bytes){(const uint8_t *)"a\0b\nc", 5});
    patterns_add(&arena, &list, "d");
    cr_expect_eq(patterns_match(&list, "a", false), PATTERN_MATCHES);
    cr_expect_eq(patterns_match(&list, "c", false), PATTERN_MATCHES);
    cr_expect_eq(patterns_match(&list, "d", false), PATTERN_MATCHES);
}

Test(pattern, only_two_stars_on_their_own_cross_slashes)
{
    SILENT("/a*b", "a/b");
    SILENT("/a?b", "a/b");
    SILENT("/a[!x]b", "a/b");
    SILENT("/a**b", "a/b");
    SILENT("a**/b", "a/x/b");
    MATCHES("a/**/b", "a/b");
    MATCHES("a/**/b", "a/b/x/b");
    MATCHES("**/a*/b", "ax/ay/b");
    MATCHES("a/**", "a/b/c");
    cr_expect_eq(verdict("a/**", "a", true), PATTERN_SILENT);
}

Test(pattern, brackets)
{
    MATCHES("[a-c]", "b");
    SILENT("[^a-c]", "b");
    MATCHES("[]a]", "]");
    MATCHES("[a-]", "-");
    MATCHES("[\\]]", "]");
    MATCHES("[[:digit:][:upper:]]", "Q");
    SILENT("[[:alpha:]]", "\xe9");
    MATCHES("[[:a]", ":");
    SILENT("[a[:unknown:]]", "a");
    SILENT("[a", "[a");
}

static const char *repeated(sb_arena *arena, const char *text, size_t count, const char *ending)
{
    SB_SCOPED_BUFFER all = {0};
    while (count--)
        buffer_add_text(&all, text);
    return arena_format(arena, "%s%s", buffer_text(&all), ending);
}

Test(pattern, hostile_patterns_finish)
{
    SB_SCOPED_ARENA arena = {0};
    SILENT(repeated(&arena, "*a", 5000, "[b]"), repeated(&arena, "a", 32000, ""));
    SILENT(repeated(&arena, "**/*a*/", 5000, "[b]"), repeated(&arena, "aaa/", 8000, "a"));
    MATCHES(repeated(&arena, "**/", 200000, "a"), repeated(&arena, "a/", 16000, "a"));
    MATCHES(repeated(&arena, "[:", 500000, "a]"), "a");
}

enum { LISTS = 600, PATHS_PER_LIST = 24 };

static uint64_t seed = 1;

static size_t below(size_t limit)
{
    seed = seed * 6364136223846793005U + 1442695040888963407U;
    return (size_t)(seed >> 33) % limit;
}

#define ONE_OF(choices) (choices)[below(SB_COUNT(choices))]

// Some versions of git let `a**/b` cross slashes, against their own manual.
static bool depends_on_git_version(const char *line)
{
    const char *wild = line + strcspn(line, "*?[\\");
    return wild > line && wild[-1] != '/' && strncmp(wild, "**", 2) == 0;
}

static const char *random_line(sb_arena *arena)
{
    static const char *const common[] = {"a", "b",  "*",   "*",   "/",    "/",
                                         "?", "**", "**/", "/**", "[ab]", "[!a]"};
    static const char *const rare[] = {"[", "]", "-",  "\\", " ",     "!",           "#",         "^",
                                       ":", "1", "[:", ":]", "[b-a]", "[[:digit:]]", "[:punct:]", "[ -a]"};
    const char *line = "";
    for (size_t parts = 1 + below(6); parts--;)
        line = arena_format(arena, "%s%s", line, below(4) ? ONE_OF(common) : ONE_OF(rare));
    if (depends_on_git_version(line + (*line == '!')))
        return "a";
    return arena_format(arena, "%s%s", below(6) || *line == '!' ? "" : "!", line);
}

// Every parent is one of the directories that make_lists creates.
static const char *random_path(sb_arena *arena)
{
    static const char *const parents[] = {"", "", "a/", "b/", "a/ab/", "a/ab/b/"};
    static const char *const bytes[] = {"a", "a", "a", "a", "b", "b", "b",
                                        "1", "-", "]", "[", " ", "!", "\\"};
    const char *path = ONE_OF(parents);
    for (size_t size = 1 + below(2) * below(4); size--;)
        path = arena_format(arena, "%s%s", path, ONE_OF(bytes));
    return path;
}

static bool is_made_directory(const char *path)
{
    return !strcmp(path, "a") || !strcmp(path, "b") || !strcmp(path, "a/ab") || !strcmp(path, "a/ab/b");
}

// Git lets an ignored parent decide first.
static pattern_verdict verdict_with_parents(sb_arena *arena, const char *lines, const char *path)
{
    for (const char *slash = path; (slash = strchr(slash, '/')); slash++)
        if (verdict(lines, arena_copy(arena, path, (size_t)(slash - path)), true) == PATTERN_MATCHES)
            return PATTERN_MATCHES;
    return verdict(lines, path, is_made_directory(path));
}

static char root[] = "/tmp/pattern-test-XXXXXX";

static void shell(const char *command)
{
    SB_SCOPED_ARENA arena = {0};
    cr_assert_eq(system(arena_format(&arena, "cd %s && %s", root, command)), 0, "%s", command);
}

static void make_root(void)
{
    cr_assert(mkdtemp(root));
    shell("git init -q .");
}

static void remove_root(void)
{
    shell("rm -rf \"$PWD\"");
}

static FILE *open_in_root(sb_arena *arena, const char *name, const char *mode)
{
    FILE *file = fopen(arena_format(arena, "%s/%s", root, name), mode);
    cr_assert(file, "%s", name);
    return file;
}

static void make_lists(sb_arena *arena, const char *lists[LISTS])
{
    shell(arena_format(arena, "seq 0 %d | sed 's,.*,&/a/ab/b &/b,' | xargs mkdir -p", LISTS - 1));
    FILE *questions = open_in_root(arena, "questions", "wb");
    for (int i = 0; i < LISTS; i++) {
        lists[i] = "";
        for (size_t lines = 1 + below(3); lines--;)
            lists[i] = arena_format(arena, "%s%s\n", lists[i], random_line(arena));
        FILE *ignore = open_in_root(arena, arena_format(arena, "%d/.gitignore", i), "wb");
        fputs(lists[i], ignore);
        fclose(ignore);
        for (int j = 0; j < PATHS_PER_LIST; j++)
            fprintf(questions, "%d/%s%c", i, random_path(arena), 0);
    }
    fclose(questions);
}

static const char *next_field(sb_arena *arena, FILE *answers)
{
    SB_SCOPED_BUFFER field = {0};
    for (int byte; (byte = fgetc(answers)) > 0;)
        buffer_format(&field, "%c", byte);
    return arena_text(arena, buffer_text(&field));
}

static void check_answer(FILE *answers, const char *lines)
{
    SB_SCOPED_ARENA arena = {0};
    const char *fields[4]; // source, line number, pattern, path
    for (size_t i = 0; i < SB_COUNT(fields); i++)
        fields[i] = next_field(&arena, answers);
    const char *path = strchr(fields[3], '/') + 1;
    pattern_verdict expected = !*fields[0]         ? PATTERN_SILENT
                               : *fields[2] == '!' ? PATTERN_NEGATED
                                                   : PATTERN_MATCHES;
    if (verdict_with_parents(&arena, lines, path) != expected)
        cr_assert_fail("git says %d about <%s> under <%s>", expected, path, lines);
}

Test(pattern, agrees_with_git, .init = make_root, .fini = remove_root)
{
    SB_SCOPED_ARENA arena = {0};
    const char *lists[LISTS];
    make_lists(&arena, lists);
    shell("git -c core.excludesFile=/dev/null check-ignore --no-index -vnz --stdin <questions >answers");
    FILE *answers = open_in_root(&arena, "answers", "rb");
    for (int i = 0; i < LISTS * PATHS_PER_LIST; i++)
        check_answer(answers, lists[i / PATHS_PER_LIST]);
    fclose(answers);
}
