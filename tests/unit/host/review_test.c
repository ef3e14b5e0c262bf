#include "common/base/text.h"
#include "host/cli/diff.h"
#include "host/cli/prompt.h"
#include "host/cli/summary.h"
#include "host/core/show.h"
#include "tests/unit/support/fixture.h"

static sb_output out = {.stream = OS_NONE};
static change_infos changes;

static void end(void)
{
    buffer_release(&out.unsent);
    fixture_end();
}

TestSuite(review, .init = fixture_begin, .fini = end);

#define EXPECT_SHOWN(part) \
    cr_expect(text_contains(buffer_bytes(&out.unsent), part), "no %s in %s", part, buffer_text(&out.unsent))

static sb_change_info *add(unsigned op, os_kind kind, const char *path)
{
    SB_PUSH(&fixture_arena, &changes, (sb_change_info){.path = path, .op = op, .kind = kind});
    return &changes.items[changes.count - 1];
}

static void add_files(unsigned op, const char *prefix, int count)
{
    for (int i = 0; i < count; i++)
        add(op, OS_FILE, arena_format(&fixture_arena, "%s%04d", prefix, i));
}

static size_t lines_shown(void)
{
    size_t lines = 0;
    for (size_t i = 0; i < out.unsent.size; i++)
        lines += out.unsent.data[i] == '\n';
    return lines;
}

Test(review, a_few_changes_are_all_listed)
{
    add(OP_CREATE, OS_DIRECTORY, "d");
    add(OP_DELETE, OS_FILE, "gone\n\x1b[2J");
    add(OP_UPDATE, OS_FILE, "tool")->mode = 0755;
    summary_show(&out, changes);
    cr_expect_str_eq(buffer_text(&out.unsent), "ysb: 3 changes: 1 created, 1 updated, 1 deleted\n"
                                               "  + d/\n"
                                               "  - gone\\n\\x1b[2J\n"
                                               "  ~ tool (mode 000 to 755)\n");
}

Test(review, bulk_is_folded_into_the_directory_that_holds_it_all)
{
    add_files(OP_CREATE, "a/deep/one/", 50);
    add_files(OP_CREATE, "a/deep/one2/", 50);
    add(OP_CREATE, OS_DIRECTORY, "build");
    add_files(OP_CREATE, "build/", 9);
    add(OP_UPDATE, OS_FILE, "build.sh");
    summary_show(&out, changes);
    EXPECT_SHOWN("  + a/deep/... (100 created)\n  + build/... (10 created)\n  ~ build.sh\n");
}

Test(review, bulk_cannot_hide_what_matters)
{
    add_files(OP_CREATE, "a", 1000);
    add_files(OP_UPDATE, "b", 1000);
    add(OP_UPDATE, OS_FILE, "c")->hard_linked = true;
    add_files(OP_CREATE, "d/", 1000);
    add(OP_CREATE, OS_FILE, "d/hook")->held = true;
    add(OP_CREATE, OS_FILE, "d/key")->hidden = true;
    add(OP_DELETE, OS_FILE, "d/precious");
    summary_show(&out, changes);
    EXPECT_SHOWN("1 deleted, 1 held, 1 hidden or denied\n");
    EXPECT_SHOWN("d/hook (held)");
    EXPECT_SHOWN("d/key (hidden");
    EXPECT_SHOWN("- d/precious");
    EXPECT_SHOWN("2989 more: 1994 created, 995 updated");
    EXPECT_SHOWN("hard links");
    cr_expect_leq(lines_shown(), 20);
}

Test(review, a_patch_is_coloured_by_line_whatever_its_pieces)
{
    patch_painter painter = {.out = &out};
    out.examined = out.coloured = true;
    patch_paint(&painter, bytes_of("--- a\n@@\n--- x"));
    patch_paint(&painter, bytes_of("+\t\r\n+\x1b\ndiff\n"));
    cr_expect_str_eq(buffer_text(&out.unsent), "\033[1m--- a\033[m\n\033[36m@@\033[m\n"
                                               "\033[31m--- x\033[m\033[31m+\t\\x0d\033[m\n"
                                               "\033[32m+\\x1b\033[m\n\033[1mdiff\033[m\n");
}

Test(review, a_failure_shows_its_first_paths_and_the_remedy)
{
    sb_texts paths = {0};
    for (int i = 0; i < 25; i++)
        SB_PUSH(&fixture_arena, &paths, "p\a");
    show_error(&out, "ysb", error_about(error_remedy(error_new(SB_CONFLICT, "m\r"), "Do this."), paths));
    EXPECT_SHOWN("ysb: m\\x0d\n  p\\x07\n");
    EXPECT_SHOWN("  ... and 5 more\nDo this.\n");
}

Test(review, only_a_clear_answer_commits_or_discards)
{
    cr_expect_eq(prompt_choice(NULL), CHOICE_KEEP);
    cr_expect_eq(prompt_choice(""), CHOICE_KEEP);
    cr_expect_eq(prompt_choice("c"), CHOICE_COMMIT);
    cr_expect_eq(prompt_choice("d"), CHOICE_DIFF);
    cr_expect_eq(prompt_choice("discard"), CHOICE_DISCARD);
    cr_expect_eq(prompt_choice("cd .."), CHOICE_UNCLEAR);
    cr_expect_eq(prompt_choice("\x1b[?1;2c"), CHOICE_UNCLEAR);
}
