#include "common/os/volume.h"
#include "launcher/draft/survey_cache.h"
#include "tests/unit/drafter/rig.h"

#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

RIG_SUITE(survey);

static const char *hidden(const char *policy_json)
{
    return rig_words(rig_start(policy_json)->survey.hidden);
}

// Only listings older than the start of a survey are trusted later, so the second one fills the cache.
static const char *warm_cache(void)
{
    if (!os_same_clock(drafter.site.workspace, drafter.cache))
        cr_skip_test("surveys of TMPDIR are not cached");
    rig_start("{}");
    rig_start("{}");
    drafter_tidy(&drafter, true);
    return arena_format(&fixture_arena, "state/" AREA_CACHE "/%s", drafter.site.workspace_id);
}

Test(survey, hides_secrets_by_name_and_lists_only_the_outermost)
{
    const char *paths[] = {"w/.env",     "w/.env.example",        "w/.ssh/deep/.env",  "w/a/b/tls.key",
                           "w/a/main.c", "w/node_modules/p/.env", "w/.ycode-sandbox-x"};
    for (size_t i = 0; i < SB_COUNT(paths); i++)
        fixture_write(paths[i], "");
    cr_expect_str_eq(hidden("{}"), ".ssh .env .ycode-sandbox-x a/b/tls.key");
}

Test(survey, hides_suspects_by_their_content)
{
    fixture_write("w/private.pem", A_KEY);
    fixture_write("w/public.pem", "-----BEGIN CERTIFICATE-----\n");
    fixture_write("w/a/.npmrc", "//registry/:_authToken=abc\n");
    fixture_write("w/b/.npmrc", "//registry/:_authToken=${TOKEN}\n");
    cr_expect_str_eq(hidden("{}"), "private.pem a/.npmrc");
}

Test(survey, the_policy_adds_and_exempts)
{
    fixture_write("w/.env", "");
    fixture_write("w/vault/a", "");
    cr_expect_str_eq(hidden("{\"filesystem\": {\"denyRead\": [\"vault/\"], \"allowRead\": [\".env\"]}}"),
                     "vault");
}

Test(survey, hides_a_secrets_other_names_and_what_a_secret_link_leads_to)
{
    fixture_write("w/.ssh/config", "");
    fixture_write("w/conf/local", "");
    fixture_write("w/conf/plain", "");
    rig_link("w/.env", "conf/local");
    cr_assert(link("w/.ssh/config", "w/one") == 0 && link("w/conf/local", "w/two") == 0);
    cr_expect_str_eq(hidden("{}"), ".ssh .env one two conf/local");
}

Test(survey, a_link_is_judged_by_what_it_leads_to)
{
    fixture_write("w/to/aws/credentials", "");
    fixture_write("w/to/certificate", "");
    fixture_write("w/to/npm", "//registry/:_authToken=abc\n");
    fixture_write("w/to/vault/a", "");
    rig_link("w/.aws", "to/aws");
    rig_link("w/.npmrc", "to/npm");
    rig_link("w/public.pem", "to/certificate");
    rig_link("w/secrets", "to/vault");
    cr_expect_str_eq(hidden("{\"filesystem\": {\"denyRead\": [\"secrets/\"]}}"),
                     ".aws .npmrc secrets to/aws to/vault to/npm");
}

Test(survey, hides_what_it_cannot_search)
{
    fixture_write("w/closed/a", "");
    fixture_write("w/closed.pem", "");
    cr_assert(chmod("w/closed", 0) == 0 && chmod("w/closed.pem", 0) == 0);
    cr_expect_str_eq(hidden("{}"), "closed closed.pem");
}

Test(survey, goes_deeper_than_it_keeps_handles)
{
    const char *path = arena_format(&fixture_arena, "w/%s.env", fixture_repeat("x/", 100));
    fixture_write(path, "");
    fixture_write("w/y/.env", "");
    cr_expect_str_eq(hidden("{}"), arena_format(&fixture_arena, "%s y/.env", path + 2));
}

Test(survey, locates_a_path_as_far_as_it_is_visible)
{
    fixture_write("w/a/b", "");
    fixture_write("w/.aws/credentials", "");
    const sb_survey *survey = &rig_start("{}")->survey;
    survey_dir *dir;
    cr_expect_eq(survey_locate(survey, "a/b", &dir)->inode, fixture_status("w/a/b").inode);
    cr_expect_eq(survey_locate(survey, ".aws/credentials", &dir)->inode, fixture_status("w/.aws").inode);
    cr_expect_null(survey_locate(survey, "a/b/c", &dir));
    cr_expect_null(survey_locate(survey, "missing/b", &dir));
}

Test(survey, notices_an_edit_made_at_once_and_none_made_before)
{
    for (int round = 0; round < 50; round++) {
        fixture_write("w/a", "1");
        const sb_survey *survey = &rig_start("{}")->survey;
        const listed_entry *entry = survey_find(survey->dirs.items[0], "a");
        os_status before = fixture_status("w/a");
        fixture_write("w/a", "2");
        os_status after = fixture_status("w/a");
        cr_assert(survey_still_holds(survey, entry, &before) && !survey_still_holds(survey, entry, &after));
    }
}

Test(survey, an_unchanged_tree_is_not_listed_again)
{
    fixture_write("w/a/b/.env", "");
    warm_cache();
    const sb_survey *survey = &rig_start("{}")->survey;
    cr_expect_not(survey->worth_saving);
    cr_expect_str_eq(rig_words(survey->hidden), "a/b/.env");
}

Test(survey, the_cache_conceals_no_new_secret)
{
    fixture_write("w/a/b/plain", "");
    fixture_write("w/c/x.pem", "");
    fixture_write("w/node_modules/p/.env", "");
    warm_cache();
    fixture_write("w/a/b/.env", "");
    fixture_write("w/c/x.pem", A_KEY);
    cr_assert_eq(rename("w/node_modules", "w/vendor"), 0);
    cr_expect_str_eq(hidden("{}"), "a/b/.env c/x.pem vendor/p/.env");
}

Test(survey, the_cache_serves_only_the_policy_that_it_was_made_under)
{
    fixture_write("w/a/plain", "");
    warm_cache();
    cr_expect_str_eq(hidden("{\"filesystem\": {\"denyRead\": [\"plain\"]}}"), "a/plain");
}

static bool loads(const char *path, sb_bytes content, const char *fingerprint)
{
    sb_survey survey = {0};
    cr_assert_eq(unlink(path), 0);
    fixture_write_bytes(path, content);
    bool loaded = survey_cache_load(&survey, drafter.cache, drafter.site.workspace_id, fingerprint);
    survey_release(&survey);
    return loaded;
}

Test(survey, a_cut_or_altered_cache_is_ignored)
{
    fixture_write("w/a/.env", "");
    const char *path = warm_cache(), *fingerprint = rig_start("{}")->fingerprint;
    sb_bytes whole = fixture_read_bytes(path);
    cr_assert(loads(path, whole, fingerprint));
    for (size_t at = 0; at < whole.size; at++) {
        uint8_t *altered = arena_copy(&fixture_arena, whole.data, whole.size);
        altered[at] ^= 1 << fixture_random(8);
        cr_assert_not(loads(path, (sb_bytes){altered, whole.size}, fingerprint), "byte %zu", at);
        cr_assert_not(loads(path, (sb_bytes){whole.data, at}, fingerprint), "cut at %zu", at);
    }
}
