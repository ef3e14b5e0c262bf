#include "host/core/options.h"

#include "common/base/text.h"
#include "host/cli/subcommands.h"
#include "tests/unit/support/fixture.h"

FIXTURE_SUITE(options);

static sb_options options;

#define PARSE(...) options_parse(&fixture_arena, &ysb_program, TEXTS_OF(__VA_ARGS__), &options)

Test(options, values_come_apart_or_joined_and_the_last_wins)
{
    ASSERT_OK(PARSE("--json", "commit", "--revision", "a", "draft", "--revision=b=c"));
    cr_expect_str_eq(options.subcommand->name, "commit");
    cr_expect_str_eq(option_value(&options, OPTION_REVISION), "b=c");
    cr_expect_str_eq(options_operand(&options), "draft");
    cr_expect_not_null(option_value(&options, OPTION_JSON));
    cr_expect_null(option_value(&options, OPTION_ALLOW_HELD));
}

Test(options, a_command_keeps_its_own_words)
{
    ASSERT_OK(PARSE("run", "--env", "A", "--env", "B=1", "make", "--commit", "", "--", "-h"));
    cr_expect_eq(options.values[OPTION_ENV].count, 2);
    cr_expect_eq(options.operands.count, 5);
    cr_expect_null(option_value(&options, OPTION_COMMIT));
    ASSERT_OK(PARSE("run", "--", "--help"));
    cr_expect_str_eq(options_operand(&options), "--help");
}

Test(options, mistakes_are_named)
{
    ASSERT_FAILS_SAYING(SB_USAGE, "frobnicate", PARSE("frobnicate"));
    ASSERT_FAILS_SAYING(SB_USAGE, "--some", PARSE("commit", "--some", "a"));
    ASSERT_FAILS_SAYING(SB_USAGE, "-x", PARSE("log", "-x"));
    ASSERT_FAILS_SAYING(SB_USAGE, "does not take --commit", PARSE("drafts", "--commit"));
    ASSERT_FAILS_SAYING(SB_USAGE, "takes no value", PARSE("log", "--json=no"));
    ASSERT_FAILS_SAYING(SB_USAGE, "--report needs FILE", PARSE("run", "--report", "--", "true"));
    ASSERT_FAILS_SAYING(SB_USAGE, "\"b\"", PARSE("undo", "a", "b"));
    ASSERT_FAILS_SAYING(SB_USAGE, "COMMAND", PARSE("run", "--"));
    ASSERT_FAILS_SAYING(SB_USAGE, "missing", PARSE("--json"));
}

Test(options, an_empty_name_never_means_the_default)
{
    ASSERT_FAILS(SB_USAGE, PARSE("commit", ""));
    ASSERT_FAILS(SB_USAGE, PARSE("commit", "--revision", ""));
    ASSERT_FAILS(SB_USAGE, PARSE("commit", "--workspace="));
}

Test(options, json_is_noticed_after_a_mistake)
{
    ASSERT_FAILS(SB_USAGE, PARSE("commit", "--revision", "--json"));
    cr_expect_not_null(option_value(&options, OPTION_JSON));
}

static sb_error seconds(const char *text, uint64_t *milliseconds)
{
    SB_TRY(PARSE("run", "--timeout", text, "true"));
    return option_milliseconds(&options, OPTION_TIMEOUT, milliseconds);
}

Test(options, seconds_may_have_a_fraction)
{
    static const struct {
        const char *text;
        uint64_t milliseconds;
    } good[] = {{"1", 1000},  {"0.25", 250},  {".5", 500},
                {"2.", 2000}, {"0.00001", 1}, {"2147483", 2147483000}};
    static const char *const bad[] = {
        "0", "0.000", ".", "-1", "1s", "nan", "1e3", "2147484", "18446744073709551617"};
    uint64_t milliseconds = 0;
    for (size_t i = 0; i < SB_COUNT(good); i++) {
        ASSERT_OK(seconds(good[i].text, &milliseconds));
        cr_expect_eq(milliseconds, good[i].milliseconds, "%s", good[i].text);
    }
    for (size_t i = 0; i < SB_COUNT(bad); i++)
        ASSERT_FAILS(SB_USAGE, seconds(bad[i], &milliseconds));
}

Test(options, spelling_gives_the_same_options)
{
    sb_texts words = TEXTS_OF("maintain");
    ASSERT_OK(PARSE("maintain", "--dry-run", "--policy=--odd", "--", "-cleanup"));
    options_spell(&fixture_arena, &options, &words);
    ASSERT_OK(options_parse(&fixture_arena, &ysb_program, words, &options));
    cr_expect_str_eq(option_value(&options, OPTION_POLICY), "--odd");
    cr_expect_str_eq(options_operand(&options), "-cleanup");
    cr_expect_not_null(option_value(&options, OPTION_DRY_RUN));
}

Test(options, help_lists_only_what_the_subcommand_takes)
{
    sb_output out = {.stream = OS_NONE};
    ASSERT_OK(PARSE("help", "commit"));
    options_help(&out, &ysb_program, options.subcommand);
    cr_expect(text_contains(buffer_bytes(&out.unsent), "--allow-held"));
    cr_expect_not(text_contains(buffer_bytes(&out.unsent), "--timeout"));
    buffer_release(&out.unsent);
}
