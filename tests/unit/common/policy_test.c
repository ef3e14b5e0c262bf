#include "common/paths/policy.h"

#include "common/base/text.h"
#include "common/paths/rules.h"
#include "tests/unit/support/fixture.h"

#include <string.h>
#include <unistd.h>

FIXTURE_SUITE(policy);

static sb_parsed_policy parsed;

// Single quotes stand for double ones.
static SB_RESULT parse(const char *text)
{
    char *json = arena_text(&fixture_arena, text);
    for (char *quote = json; (quote = strchr(quote, '\''));)
        *quote = '"';
    fixture_mkdir("home/project");
    sb_site site = {.home = fixture_absolute("home"), .workspace_path = fixture_absolute("home/project")};
    return policy_parse(&fixture_arena, &site, &(sb_policy_source){"policy.json", bytes_of(json)}, &parsed);
}

static rule_verdict judge(const char *path)
{
    sb_rules rules = rules_build(&fixture_arena, &parsed.stored);
    return rules_judge(&rules, path, false);
}

#define REFUSED(words, json) ASSERT_FAILS_SAYING(SB_POLICY, words, parse(json))

Test(policy, no_file_and_an_empty_object_are_the_same)
{
    sb_parsed_policy absent;
    ASSERT_OK(policy_parse(&fixture_arena, &(sb_site){0}, &(sb_policy_source){.name = ""}, &absent));
    ASSERT_OK(parse("{}"));
    cr_expect_str_eq(rules_fingerprint(&fixture_arena, &absent.stored),
                     rules_fingerprint(&fixture_arena, &parsed.stored));
    cr_expect_eq(absent.stored.history_days, 30);
}

Test(policy, every_key_reaches_its_setting)
{
    ASSERT_OK(parse(
        "{'preset': 'default', 'network': {'allowedDomains': [], 'deniedDomains': []},"
        " 'filesystem': {'denyRead': ['secrets/'], 'allowRead': ['.env'], 'denyWrite': ['a.lock']},"
        " 'env': {'pass': ['CI'], 'set': {'MODE': 'a=b'}}, 'history': {'days': 6, 'bytes': 7},"
        " 'limits': {'timeoutMs': 1, 'processes': 2, 'draftEntries': 3, 'draftBytes': 4, 'fileBytes': 5}}"));
    const sb_policy *stored = &parsed.stored;
    cr_expect(stored->timeout_ms == 1 && stored->processes == 2 && stored->draft_entries == 3);
    cr_expect(stored->draft_bytes == 4 && stored->file_bytes == 5);
    cr_expect(stored->history_days == 6 && stored->history_bytes == 7);
    cr_expect(texts_include(parsed.environment, "CI") && texts_include(parsed.environment, "MODE=a=b"));
    cr_expect(judge("secrets/a") & RULE_HIDDEN);
    cr_expect_not(judge(".env") & RULE_HIDDEN);
    cr_expect(judge("a.lock") & RULE_DENIED);
}

Test(policy, a_file_saved_on_windows_is_read)
{
    ASSERT_OK(parse("\xef\xbb\xbf{\r\n  'limits': {\r\n    'timeoutMs': 5\r\n  }\r\n}\r\n"));
    cr_expect_eq(parsed.stored.timeout_ms, 5);
}

Test(policy, bad_json_is_refused_with_its_file_and_line)
{
    REFUSED("policy.json: line 3", "{\r\n'preset': 'default',\r\n}");
    REFUSED("line 1", "");
    REFUSED("line 1", "{} {}");
    REFUSED("duplicate", "{'limits': {}, 'limits': {}}");
    REFUSED("line 1", "{'env': {'pass': ['a\\u0000b']}}");
    REFUSED("must be a JSON object", "[]");
    REFUSED("line 1", fixture_repeat("[", 100000));
}

Test(policy, a_typo_is_named)
{
    REFUSED("unknown key \"filesystems\"", "{'filesystems': {}}");
    REFUSED("unknown key \"file\"", "{'file': {}}");
    REFUSED("unknown key \"filesystem.denyread\"", "{'filesystem': {'denyread': []}}");
    REFUSED("unknown key \"denyRead\"", "{'denyRead': []}");
    REFUSED("unknown key \"limits.timeoutMs\"", "{'limits.timeoutMs': 5}");
    REFUSED("unknown key \"\"", "{'': {}}");
}

Test(policy, a_bad_value_is_named)
{
    REFUSED("\"preset\" must be", "{'preset': 'lax'}");
    REFUSED("\"filesystem\" must be an object", "{'filesystem': []}");
    REFUSED("\"filesystem.denyRead\" must be", "{'filesystem': {'denyRead': 'secrets/'}}");
    REFUSED("\"filesystem.denyRead\" must be", "{'filesystem': {'denyRead': ['']}}");
    REFUSED("\"filesystem.denyWrite\" must be", "{'filesystem': {'denyWrite': [1]}}");
    REFUSED("wildcards", "{'filesystem': {'allowRead': ['~/*']}}");
    REFUSED("\"env.pass\" must be", "{'env': {'pass': ['A=B']}}");
    REFUSED("\"env.set\" must be", "{'env': {'set': {'A': 1}}}");
    REFUSED("\"env.set\" must be", "{'env': {'set': {'A=B': 'c'}}}");
    const char *counts[] = {"0", "-1", "1.5", "'5'", "null"};
    for (size_t i = 0; i < SB_COUNT(counts); i++)
        REFUSED("\"limits.timeoutMs\" must be",
                arena_format(&fixture_arena, "{'limits': {'timeoutMs': %s}}", counts[i]));
}

Test(policy, home_paths_are_host_paths_unless_they_lead_into_the_workspace)
{
    fixture_mkdir("home");
    cr_assert_eq(symlink("project", "home/link"), 0);
    ASSERT_OK(parse("{'filesystem': {'allowRead': ['~/sdk/'], 'denyRead': ['~/sdk/key', '~/link/notes']}}"));
    cr_assert(parsed.stored.host_exposed.count == 1 && parsed.stored.host_hidden.count == 1);
    cr_expect_str_eq(parsed.stored.host_exposed.items[0], fixture_absolute("home/sdk"));
    cr_expect_str_eq(parsed.stored.host_hidden.items[0], fixture_absolute("home/sdk/key"));
    cr_expect(judge("notes") & RULE_HIDDEN);
    cr_expect_not(judge("a/notes") & RULE_HIDDEN);
}

Test(policy, a_leading_dot_anchors)
{
    ASSERT_OK(parse("{'filesystem': {'denyWrite': ['./a']}}"));
    cr_expect(judge("a") & RULE_DENIED);
    cr_expect_not(judge("b/a") & RULE_DENIED);
}

static const char *const whole_workspace[] = {".", "./", "~/project", "~/project/"};

Test(policy, every_spelling_of_the_workspace_denies_all_of_it)
{
    for (size_t i = 0; i < SB_COUNT(whole_workspace); i++) {
        ASSERT_OK(
            parse(arena_format(&fixture_arena, "{'filesystem': {'denyWrite': ['%s']}}", whole_workspace[i])));
        cr_expect(judge("a/b") & RULE_DENIED, "%s", whole_workspace[i]);
    }
}

Test(policy, a_directory_above_the_workspace_denies_all_of_it)
{
    ASSERT_OK(parse("{'filesystem': {'denyWrite': ['~']}}"));
    cr_expect(judge("a/b") & RULE_DENIED);
    ASSERT_OK(parse("{'filesystem': {'denyWrite': ['~/pro', '~/other']}}"));
    cr_expect_not(judge("a/b") & RULE_DENIED);
}

Test(policy, a_pattern_that_no_path_can_match_is_refused)
{
    const char *idle[] = {"..", "../a", "a/../b", "a/./b", "a/.", "a//b", ".//a", "././a", "!./a"};
    for (size_t i = 0; i < SB_COUNT(idle); i++)
        REFUSED("doubled slash",
                arena_format(&fixture_arena, "{'filesystem': {'denyRead': ['%s']}}", idle[i]));
    ASSERT_OK(parse("{'filesystem': {'denyRead': ['./a/', '!/b', '..c', 'd/.../e', '~/f/../g']}}"));
}

Test(policy, no_spelling_of_the_workspace_exposes_its_secrets)
{
    for (size_t i = 0; i < SB_COUNT(whole_workspace); i++) {
        ASSERT_OK(
            parse(arena_format(&fixture_arena, "{'filesystem': {'allowRead': ['%s']}}", whole_workspace[i])));
        cr_expect(judge(".env") & RULE_HIDDEN, "%s", whole_workspace[i]);
    }
}
