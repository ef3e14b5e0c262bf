#include "common/base/error.h"

#include "common/base/text.h"
#include "common/os/system.h"
#include "common/wire/messages.h"
#include "tests/unit/support/fixture.h"

#include <string.h>

FIXTURE_SUITE(error);

Test(error, every_code_has_its_own_name_and_a_remedy)
{
    sb_texts seen = {0};
    for (sb_code code = 0; error_names[code]; code++) {
        cr_expect_not(texts_include(seen, error_names[code]));
        cr_expect_str_not_empty(error_new(code, "x")->remedy);
        SB_PUSH(&fixture_arena, &seen, error_names[code]);
    }
}

Test(error, exit_codes_are_the_documented_ones)
{
    sb_texts refusals =
        TEXTS_OF("conflict", "held", "hidden", "denied", "stale-approval", "workspace-replaced");
    for (sb_code code = 0; error_names[code]; code++) {
        int expected = code == SB_USAGE ? 2 : code == SB_RECOVERY_REQUIRED ? 4 : 1;
        cr_expect_eq(error_exit_code(code), texts_include(refusals, error_names[code]) ? 3 : expected, "%s",
                     error_names[code]);
    }
}

Test(error, wrapping_keeps_the_cause)
{
    sb_error error =
        error_wrap(error_native(SB_PERMISSION, "open", "a/b", 13, "Denied"), SB_POLICY, "file %d", 1);
    ASSERT_FAILS_SAYING(SB_POLICY, "file 1: cannot open a/b: Denied", error);
    cr_expect_str_eq(error->operation, "open");
    cr_expect_str_eq(error->path, "a/b");
    cr_expect_eq(error->native, 13);
}

Test(error, a_special_remedy_lasts_while_the_code_does)
{
    sb_error error = error_remedy(error_new(SB_IO, "x"), "Do %s.", "this");
    cr_expect_str_eq(error_wrap(error, SB_IO, "y")->remedy, "Do this.");
    cr_expect_str_eq(error_wrap(error, SB_BUSY, "z")->remedy, error_new(SB_BUSY, "x")->remedy);
}

Test(error, success_passes_through)
{
    cr_expect_null(error_wrap(SB_OK, SB_IO, "x"));
    cr_expect_null(error_remedy(SB_OK, "x"));
    cr_expect_null(error_unless(error_new(SB_BUSY, "x"), SB_BUSY));
    ASSERT_FAILS(SB_IO, error_unless(error_new(SB_IO, "x"), SB_BUSY));
}

Test(error, a_huge_path_leaves_room_for_the_reason)
{
    const char *path = fixture_repeat("d/", 10000);
    sb_error error = error_wrap(error_native(SB_IO, "open", path, 5, "the reason"), SB_IO, "context");
    ASSERT_FAILS_SAYING(SB_IO, "the reason", error);
    cr_expect_lt(strlen(error->message), SB_WORDS_MAX);
    cr_expect_str_eq(error->path, path);
}

Test(error, paths_are_copied)
{
    char path[] = "before";
    sb_error error = error_about(error_new(SB_CONFLICT, "x"), TEXTS_OF(path));
    *path = 'B';
    cr_assert_eq(error->paths.count, 1);
    cr_expect_str_eq(error->paths.items[0], "before");
}

static sb_error make_errors(void *made, size_t first, size_t end)
{
    for (size_t i = first; i < end; i++)
        ((sb_error *)made)[i] = error_new(SB_IO, "%zu", i);
    return SB_OK;
}

Test(error, threads_do_not_mix_their_failures)
{
    enum { COUNT = 20000 };
    sb_error *made = SB_NEW(&fixture_arena, sb_error, COUNT);
    ASSERT_OK(os_parallel(4, COUNT, 50, make_errors, made));
    size_t intact = 0;
    for (size_t i = 0; i < COUNT; i++)
        intact += text_equal(made[i]->message, arena_format(&fixture_arena, "%zu", i));
    cr_assert_eq(intact, COUNT);
}
