#include "common/paths/rules.h"

#include "tests/unit/support/fixture.h"

#include <string.h>
#include <sys/stat.h>

FIXTURE_SUITE(rules);

static sb_policy policy;

// A trailing slash asks about a directory.
static void expect_verdicts(rule_verdict wanted, sb_texts paths)
{
    sb_rules rules = rules_build(&fixture_arena, &policy);
    SB_EACH(path, paths) {
        size_t size = strlen(*path);
        bool is_directory = (*path)[size - 1] == '/';
        rule_verdict verdict =
            rules_judge(&rules, arena_copy(&fixture_arena, *path, size - is_directory), is_directory);
        verdict &= RULE_HIDDEN | RULE_SUSPECT | RULE_HELD | RULE_DENIED;
        cr_expect_eq(verdict, wanted, "%s is %#x, not %#x", *path, verdict, wanted);
    }
}

#define ARE(verdict, ...) expect_verdicts(verdict, TEXTS_OF(__VA_ARGS__))

Test(rules, secrets_are_hidden_at_any_depth)
{
    ARE(RULE_SECRET, ".env", "a/b/.env.local", "id_rsa", "tls/server.key", ".netrc", ".ssh/", "a/.aws/b/c");
    ARE(0, ".env.example", ".env.local.sample", "environment", "a.keys", ".ssh", "src/main.c");
}

Test(rules, some_names_are_judged_by_their_content)
{
    ARE(RULE_SUSPECT, "cert.pem", ".npmrc", "id_rsa.pub", "deploy_key");
    ARE(0, "cert.pem/", "cert.pem/readme");
}

Test(rules, packages_keep_their_test_keys)
{
    ARE(0, "node_modules/a/test.key", "lib/site-packages/a/.env", "node_modules/a/.vscode/tasks.json");
}

Test(rules, what_other_programs_execute_is_held)
{
    ARE(RULE_HELD, ".envrc", ".vscode/tasks.json", "a/.mcp.json", ".git/hooks/pre-commit",
        ".git/modules/a/hooks/x", ".git/worktrees/a/commondir", "sub/.git");
    ARE(RULE_HELD | RULE_SUSPECT, ".git/config", "node_modules/a/.git/config"); // it may hold a token
    ARE(0, ".git/", ".git/index", ".git/objects/ab/cd", "hooks/pre-commit", "config");
}

Test(rules, a_branch_may_have_any_name_but_hides_no_repository)
{
    ARE(0, ".git/refs/heads/config", ".git/refs/heads/a.key");
    ARE(RULE_SUSPECT, ".git/logs/refs/heads/hooks/a", ".git/logs/refs/remotes/hooks/a",
        ".git/logs/refs/remotes/hooks/a", ".git/modules/m/logs/HEAD");
    ARE(RULE_HELD, ".git/refs/a/.git/config", "a.git/refs/.git/hooks/x");
}

Test(rules, the_policy_hides_and_denies_whole_trees)
{
    policy = (sb_policy){.hidden = TEXTS_OF("private/", "*.db", "!public.db"), .denied = TEXTS_OF("/vendor")};
    ARE(RULE_BARRED, "private/", "a/private/b/c", "node_modules/a.db", "private/public.db");
    ARE(RULE_DENIED, "vendor", "vendor/a/b");
    ARE(0, "private", "public.db", "a/vendor");
}

Test(rules, an_exemption_unhides_and_no_more)
{
    policy = (sb_policy){.exempt = TEXTS_OF("/.env", "fixtures/", ".ssh/config", ".envrc", "lock"),
                         .denied = TEXTS_OF("lock")};
    ARE(0, ".env", "fixtures/a.key", "fixtures/b/a.pem");
    ARE(RULE_SECRET, "a/.env", ".ssh/config");
    ARE(RULE_HELD, ".envrc");
    ARE(RULE_DENIED, "lock");
}

Test(rules, reserved_names_cannot_be_exempted)
{
    policy.exempt = TEXTS_OF("*");
    ARE(RULE_BARRED, ".ycode-sandbox-1/", "a/.ycode-sandbox-1/b");
}

Test(rules, the_fingerprint_tells_the_lists_apart)
{
    const char *hidden = rules_fingerprint(&fixture_arena, &(sb_policy){.hidden = TEXTS_OF("a")});
    cr_expect_str_eq(hidden, rules_fingerprint(&fixture_arena, &(sb_policy){.hidden = TEXTS_OF("a")}));
    cr_expect_str_neq(hidden, rules_fingerprint(&fixture_arena, &(sb_policy){.hidden = TEXTS_OF("b")}));
    cr_expect_str_neq(hidden, rules_fingerprint(&fixture_arena, &(sb_policy){.exempt = TEXTS_OF("a")}));
}

static bool is_secret(const char *name, sb_bytes content)
{
    fixture_write_bytes(name, content);
    return rules_find_secret(fixture_dir, name);
}

Test(rules, a_private_key_is_found_even_in_utf16)
{
    cr_expect(is_secret("a.pem", bytes_of("junk\n-----BEGIN EC PRIVATE KEY-----\n")));
    cr_expect(is_secret("a.pem", LITERAL_BYTES("\xff\xfeP\0R\0I\0V\0A\0T\0E\0 \0K\0E\0Y\0-\0-\0")));
    cr_expect_not(is_secret("a.pem", bytes_of("-----BEGIN CERTIFICATE-----\n")));
    cr_expect_not(is_secret("a.pem", bytes_of("")));
}

Test(rules, an_npmrc_is_secret_only_with_a_literal_token)
{
    cr_expect(is_secret(".npmrc", bytes_of("a=b\r\n//example.org/:_authToken=abc")));
    cr_expect(is_secret(".npmrc", bytes_of("registry=https://user:word@example.org/\n")));
    cr_expect_not(is_secret(".npmrc", bytes_of("//example.org/:_authToken=\"${TOKEN}\"\r\n_auth=\r\n")));
    cr_expect_not(is_secret(".npmrc", bytes_of("@scope:registry=https://example.org/@scope\n")));
}

Test(rules, what_cannot_be_read_counts_as_secret)
{
    fixture_drop_root();
    fixture_write("locked.pem", "harmless");
    cr_assert_eq(chmod("locked.pem", 0), 0);
    cr_expect(rules_find_secret(fixture_dir, "locked.pem"));
    cr_expect_not(rules_find_secret(fixture_dir, "missing.pem"));
}
