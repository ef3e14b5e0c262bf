#include "fsreader/patch.h"

#include "common/base/text.h"
#include "common/diff/lines.h"
#include "fsreader/patch_name.h"

#include <criterion/criterion.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { PLAIN = 0100644, EXECUTABLE = 0100755, LINK = 0120000 };

static sb_arena arena;
static sb_buffer patch;
static SB_LIST(size_t) piece_ends;

static void release(void)
{
    arena_release(&arena);
    buffer_release(&patch);
    errors_release();
}

TestSuite(patch, .fini = release, .timeout = 120);

static sb_error read_bytes(void *source, uint64_t offset, void *into, size_t size)
{
    const sb_bytes *content = source;
    if (offset + size > content->size)
        return error_new(SB_IO, "read past the end");
    memcpy(into, content->data + offset, size);
    return SB_OK;
}

static patch_side side_of(uint32_t mode, const void *data, size_t size)
{
    sb_bytes *content = SB_NEW(&arena, sb_bytes, 1);
    *content = (sb_bytes){arena_copy(&arena, data, size), size};
    return (patch_side){mode, size, read_bytes, content};
}

#define SIDE(mode, literal) side_of(mode, literal, sizeof literal - 1)
#define NOTHING ((patch_side){0})

static sb_error collect(void *context, sb_bytes piece)
{
    (void)context;
    cr_assert(piece.size > 0 && piece.size <= 256 * SB_KIB);
    buffer_add(&patch, piece.data, piece.size);
    SB_PUSH(&arena, &piece_ends, patch.size);
    return SB_OK;
}

static const char *patch_of(patch_side before, patch_side after, bool brief)
{
    buffer_resize(&patch, 0);
    piece_ends.count = 0;
    cr_assert_null(patch_write(&(patch_file){"f", before, after, brief}, collect, NULL));
    return buffer_text(&patch);
}

Test(patch, no_difference_writes_nothing)
{
    cr_expect_str_empty(patch_of(NOTHING, NOTHING, false));
    cr_expect_str_empty(patch_of(SIDE(PLAIN, "a"), SIDE(PLAIN, "a"), false));
    cr_expect_str_empty(patch_of(SIDE(PLAIN, "\0a"), SIDE(PLAIN, "\0a"), true));
}

Test(patch, headers_alone)
{
    cr_expect_str_eq(patch_of(NOTHING, SIDE(PLAIN, ""), false),
                     "diff --git a/f b/f\nnew file mode 100644\nindex 0000000..e69de29\n");
    cr_expect_str_eq(patch_of(SIDE(PLAIN, "\0"), SIDE(EXECUTABLE, "\0"), false),
                     "diff --git a/f b/f\nold mode 100644\nnew mode 100755\n");
}

Test(patch, hunks_have_context_and_a_heading)
{
    const char *text = patch_of(SIDE(PLAIN, "top\n2\n3\n4\n5\n6\n7\n8\n9"),
                                SIDE(PLAIN, "TOP\n2\n3\n4\n5\n6\n7\n8\n9\n"), false);
    cr_expect_str_eq(strstr(text, "---"), "--- a/f\n+++ b/f\n"
                                          "@@ -1,4 +1,4 @@\n-top\n+TOP\n 2\n 3\n 4\n"
                                          "@@ -6,4 +6,4 @@ top\n 6\n 7\n 8\n"
                                          "-9\n\\ No newline at end of file\n+9\n");
}

Test(patch, brief_binary_is_one_line)
{
    cr_expect_str_eq(patch_of(SIDE(PLAIN, "\0"), NOTHING, true),
                     "diff --git a/f b/f\ndeleted file mode 100644\nBinary files a/f and /dev/null differ\n");
}

Test(patch, only_visible_characters_stay_in_names)
{
    cr_expect_str_eq(patch_name(&arena, "a/", "数据 1.c"), "a/数据 1.c");
    cr_expect_str_eq(patch_name(&arena, "a/", "数\n\"\\\x1b\x7f"), "\"a/数\\n\\\"\\\\\\033\\177\"");
    cr_expect_str_eq(patch_name(&arena, "a/", "\xe2\x80\x8b\xc2\x9b"), "\"a/\\342\\200\\213\\302\\233\"");
    cr_expect_str_eq(patch_name(&arena, "a/", "\xe6\"é\xf0"), "\"a/\\346\\\"é\\360\"");
}

static patch_side repeated(const char *text, size_t count)
{
    SB_SCOPED_BUFFER all = {0};
    while (count--)
        buffer_add_text(&all, text);
    return side_of(PLAIN, all.data, all.size);
}

Test(patch, pieces_are_large_and_end_with_lines)
{
    patch_of(NOTHING, repeated("a line\n", 100000), false);
    cr_expect_eq(piece_ends.count, 4);
    SB_EACH(end, piece_ends)
        cr_expect_eq(patch.data[*end - 1], '\n');
}

Test(patch, a_long_line_is_cut_between_characters)
{
    patch_of(NOTHING, repeated("数", 400000), false);
    SB_EACH(end, piece_ends)
        cr_expect(text_is_utf8((sb_bytes){patch.data, *end}));
}

Test(patch, text_beyond_the_limits_is_binary)
{
    cr_expect(strstr(patch_of(NOTHING, repeated("\n", LINES_MAX_COUNT + 1), true), "Binary files"));
    patch_side never_read = {.mode = PLAIN, .size = LINES_MAX_BYTES + 1};
    cr_expect(strstr(patch_of(SIDE(PLAIN, "a"), never_read, true), "Binary files"));
}

static sb_error refuse(void *context, sb_bytes piece)
{
    (void)piece;
    ++*(int *)context;
    return error_new(SB_CLOSED, "closed");
}

Test(patch, failures_stop_it)
{
    int calls = 0;
    patch_file file = {.path = "f", .after = repeated("a line\n", 100000)};
    cr_expect(error_is(patch_write(&file, refuse, &calls), SB_CLOSED));
    file.after.size++;
    cr_expect(error_is(patch_write(&file, refuse, &calls), SB_IO));
    cr_expect_eq(calls, 1);
}

static uint64_t seed = 1;

static size_t below(size_t limit)
{
    seed = seed * 6364136223846793005U + 1442695040888963407U;
    return (size_t)(seed >> 33) % limit;
}

#define ONE_OF(choices) (choices)[below(SB_COUNT(choices))]

static const char *random_name(int number)
{
    static const char *const parts[] = {"a", " ",    " ",    "\"", "\\", "\n",           "\t",         "\r",
                                        "'", "数据", "\xff", "\1", " b", "\xe2\x80\x8b", " 2020-01-01"};
    const char *name = arena_format(&arena, "%s%d_", below(4) ? "" : ONE_OF(parts), number);
    for (size_t count = below(4); count--;)
        name = arena_format(&arena, "%s%s", name, ONE_OF(parts));
    return name;
}

// Texts from the same base share most of their lines.
static patch_side random_text(uint32_t mode, size_t base)
{
    static const char *const lines[] = {
        "\n",     "\n",       "}\n",    "a\n",           "b\r\n",   "\r\n",   " \t\n",
        "\xff\n", "-- a/f\n", "++ x\n", "@@ -1 +1 @@\n", "\\ No\n", "c\rd\n", "diff --git a/f b/f\n"};
    SB_SCOPED_BUFFER text = {0};
    for (size_t i = 0; i < base % 60; i++) {
        while (!below(25))
            buffer_add_text(&text, ONE_OF(lines));
        if (below(25))
            buffer_add_text(&text, lines[(base >> i % 16) * (i + 1) % SB_COUNT(lines)]);
    }
    return side_of(mode, text.data, text.size - (text.size && !below(4)));
}

// Binary if the NUL comes early, and otherwise text that holds one.
static patch_side random_bytes(uint32_t mode)
{
    size_t size = 1 + (below(12) ? below(200) : below(200000));
    uint8_t *bytes = arena_alloc(&arena, size);
    for (size_t i = 0; i < size; i++)
        bytes[i] = (uint8_t)(1 + below(255));
    bytes[below(below(2) ? size : SB_MIN(size, 100))] = 0;
    return side_of(mode, bytes, size);
}

static patch_side random_side(size_t base)
{
    uint32_t mode = below(4) ? PLAIN : EXECUTABLE;
    const char *target = random_name(0);
    switch (below(10)) {
    case 0:
        return NOTHING;
    case 1:
        return side_of(LINK, target, strlen(target));
    case 2:
        return SIDE(mode, "");
    case 3:
        return random_bytes(mode);
    default:
        return random_text(mode, base);
    }
}

static char root[] = "/tmp/patch-test-XXXXXX";

static void shell(const char *command)
{
    cr_assert_eq(system(arena_format(&arena, "cd %s && %s", root, command)), 0, "%s", command);
}

static void make_root(void)
{
    cr_assert(mkdtemp(root));
    shell("mkdir before after");
}

static void remove_root(void)
{
    shell("rm -rf \"$PWD\"");
}

static void create(const char *directory, const char *name, patch_side side)
{
    const char *path = arena_format(&arena, "%s/%s/%s", root, directory, name);
    const sb_bytes *content = side.source;
    if (side.mode == LINK) {
        cr_assert_eq(symlink((const char *)content->data, path), 0);
    } else if (side.mode) {
        FILE *file = fopen(path, "wb");
        cr_assert(file && fwrite(content->data, 1, content->size, file) == content->size);
        cr_assert(fclose(file) == 0 && chmod(path, side.mode & 0777) == 0);
    }
}

static void add_change(const char *name, patch_side before, patch_side after)
{
    create("before", name, before);
    create("after", name, after);
    cr_assert_null(patch_write(&(patch_file){name, before, after, false}, collect, NULL));
}

#define GIT "GIT_CONFIG_GLOBAL=/dev/null GIT_CONFIG_NOSYSTEM=1 git "
#define APPLY GIT "apply --whitespace=nowarn "
#define EXECUTABLES "find . -name .git -prune -o -type f -perm -100 -print0 | LC_ALL=C sort -z | cksum"

static void expect_applies(const char *command)
{
    shell(arena_format(&arena, "rm -rf tree && cp -a before tree && cd tree && %s", command));
    shell("diff -rq --no-dereference -x .git tree after");
    shell("test \"$(cd tree && " EXECUTABLES ")\" = \"$(cd after && " EXECUTABLES ")\"");
}

Test(patch, git_applies_it, .init = make_root, .fini = remove_root)
{
    for (int i = 0; i < 400; i++) {
        size_t base = below(1 << 30);
        patch_side before = random_side(base), after = random_side(base);
        add_change(random_name(i), before, after);
    }
    add_change("long", repeated("old ", 100000), repeated("new ", 200000));
    add_change("many", SIDE(PLAIN, "a\n"), repeated("\n", LINES_MAX_COUNT + 1));
    add_change("last", NOTHING, SIDE(PLAIN, ""));
    create(".", "patch", side_of(PLAIN, patch.data, patch.size));
    expect_applies(APPLY "../patch");
    expect_applies(GIT "init -q && " GIT "add -A && " APPLY "--index ../patch");
}

Test(patch, git_reverses_a_binary_patch, .init = make_root, .fini = remove_root)
{
    patch_side before = SIDE(PLAIN, "\0old"), after = SIDE(PLAIN, "\0new");
    patch_of(before, after, false);
    create(".", "patch", side_of(PLAIN, patch.data, patch.size));
    create("before", "f", after);
    create("after", "f", before);
    expect_applies(APPLY "-R ../patch");
}
