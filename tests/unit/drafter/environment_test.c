#include "launcher/draft/environment.h"

#include "common/base/text.h"
#include "tests/unit/drafter/rig.h"

#include <string.h>

FIXTURE_SUITE(environment);

Test(environment, only_listed_names_pass)
{
    sb_texts caller = TEXTS_OF("PATH=/bin", "TOKEN=1", "PATH_TOKEN=1", "LC_TOKEN=1", "TZ=UTC", "TERM");
    cr_expect_str_eq(rig_words(environment_build(&fixture_arena, caller, (sb_texts){0})), "PATH=/bin TZ=UTC");
}

Test(environment, wishes_pass_or_set_and_the_last_wins)
{
    sb_texts caller = TEXTS_OF("PATH=/bin", "CI_TOKEN=1", "CI=yes");
    sb_texts wishes = TEXTS_OF("CI", "MISSING", "A=1", "PATH=", "A=2=3");
    cr_expect_str_eq(rig_words(environment_build(&fixture_arena, caller, wishes)), "PATH= CI=yes A=2=3");
}

Test(environment, a_command_is_quoted_for_a_shell)
{
    cr_expect_str_eq(command_summary(&fixture_arena, TEXTS_OF("sh", "-c", "echo it's $A", "")),
                     "sh -c 'echo it'\\''s $A' ''");
}

Test(environment, a_long_command_is_cut_between_characters)
{
    const char *fits = fixture_repeat("x", SB_COMMAND_MAX);
    cr_expect_str_eq(command_summary(&fixture_arena, TEXTS_OF(fits)), fits);
    for (size_t lead = 1; lead <= 3; lead++) {
        const char *cut = command_summary(
            &fixture_arena, TEXTS_OF(fixture_repeat("x", lead), fixture_repeat("\u20ac", SB_COMMAND_MAX)));
        cr_expect(strlen(cut) <= SB_COMMAND_MAX && text_is_utf8(bytes_of(cut)));
        cr_expect_str_eq(cut + strlen(cut) - 3, "...");
    }
}
