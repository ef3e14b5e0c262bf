#include "common/os/names.h"
#include "common/os/windows/native.h"
#include "common/paths/path.h"
#include "common/paths/policy.h"
#include "common/paths/rules.h"
#include "common/paths/tool_path.h"
#include "tests/unit/support/fixture.h"

#include <shellapi.h>
#include <string.h>

FIXTURE_SUITE(names);

#define ARENA (&fixture_arena)

Test(names, streams_devices_and_names_that_windows_would_alter_are_refused)
{
    const char *refused[] = {
        "a:stream",
        "dir/a::$DATA",
        "C:/a",
        "C:a",
        "a\\b",
        "NUL",
        "nul.txt",
        "a/Con .tar.gz",
        "COM1",
        "lpt9.c",
        "COM\u00b2",
        "conout$",
        "a.",
        "a /b",
        "a?",
        "a*",
        "a|b",
        "<a",
        "\"a\"",
        "a\tb",
        "\xff",
        "\xc0\xaf",
        "//h/s",
        ".YCODE-Sandbox-1",
        "\xed\xa0\xbd\xed\xb8\x80", // a second spelling of U+1F600
    };
    const char *accepted[] = {"\u4e2d\u6587/\u6587\u4ef6.txt",
                              "a b/ c",
                              "a^b",
                              "%PATH%",
                              "COM10",
                              "console",
                              "nul_",
                              ".a",
                              "a~1",
                              "\U0001F600",
                              "\xed\xa0\xbd"};
    for (size_t i = 0; i < SB_COUNT(refused); i++)
        cr_expect_not(path_is_valid(refused[i]), "%s", refused[i]);
    for (size_t i = 0; i < SB_COUNT(accepted); i++)
        cr_expect(path_is_valid(accepted[i]), "%s", accepted[i]);
    cr_expect(path_is_valid(fixture_repeat("\u4e2d", 255)) && !path_is_valid(fixture_repeat("a", 256)));
}

Test(names, a_drive_is_the_root_of_a_path)
{
    cr_expect(path_is_absolute("C:/a") && !path_is_absolute("/a") && !path_is_absolute("C:a"));
    cr_expect(path_is_root("C:/") && !path_is_root("C:/a") && !path_is_root(""));
    cr_expect_str_eq(path_parent(ARENA, "C:/a"), "C:/");
    cr_expect_str_eq(path_parent(ARENA, "C:/a/b"), "C:/a");
    cr_expect_str_eq(path_join(ARENA, "C:/", "a"), "C:/a");
    cr_expect_str_eq(path_tidy(ARENA, "C:/a/../..//b/./"), "C:/b");
    cr_expect_str_eq(path_tidy(ARENA, "C:/.."), "C:/");
}

Test(names, every_spelling_of_a_path_becomes_the_portable_one)
{
    const char *cases[][2] = {
        {"c:\\a\\b", "C:/a/b"},
        {"\\\\?\\d:\\a", "D:/a"},
        {"\\\\?\\UNC\\host\\share", "//host/share"},
        {"\\\\host\\share", "//host/share"},
        {"a\\b", "a/b"},
    };
    for (size_t i = 0; i < SB_COUNT(cases); i++)
        cr_expect_str_eq(os_path_from_user(ARENA, cases[i][0]), cases[i][1]);
    cr_expect_str_eq(os_path_from_user(ARENA, "\\a"), arena_format(ARENA, "%.3sa", fixture_path));
}

Test(names, any_name_round_trips)
{
    for (int round = 0; round < 2000; round++) {
        static const wchar_t bases[] = {1, 0x7e, 0x7fe, 0x4e2d, 0xd800, 0xdbfc, 0xdc00, 0xdffe, 0xfffb};
        wchar_t wide[8] = {0};
        for (size_t i = 0; i < 7; i++)
            wide[i] = (wchar_t)(bases[fixture_random(SB_COUNT(bases))] + fixture_random(4));
        if (wcscmp(windows_wide(ARENA, windows_text(ARENA, wide, SIZE_MAX)), wide) != 0)
            cr_assert_fail("round %d", round);
    }
    cr_expect_str_eq(windows_text(ARENA, L"\u4e2d\U0001F600", SIZE_MAX), "\u4e2d\U0001F600");
}

Test(names, quoted_arguments_come_back_unchanged)
{
    for (int round = 0; round < 500; round++) {
        SB_SCOPED_BUFFER line = {0};
        char words[3][8] = {"a"};
        for (size_t i = 0; i < SB_COUNT(words); i++) {
            for (size_t size = i ? fixture_random(7) : 0; size--;)
                words[i][size] = "\\\\\" a^\t"[fixture_random(7)];
            windows_quote(&line, words[i]);
        }
        int count;
        wchar_t **parsed = CommandLineToArgvW(windows_wide(ARENA, buffer_text(&line)), &count);
        for (int i = 0; i < 3; i++)
            if (count != 3 || strcmp(windows_text(ARENA, parsed[i], SIZE_MAX), words[i]) != 0)
                cr_assert_fail("%s", buffer_text(&line));
        LocalFree(parsed);
    }
}

static SB_RESULT parse(const char *json, sb_parsed_policy *policy)
{
    sb_site site = {.workspace_path = fixture_absolute("w"), .home = fixture_absolute("home")};
    return policy_parse(ARENA, &site, &(sb_policy_source){"policy.json", bytes_of(json)}, policy);
}

Test(names, rules_ignore_case)
{
    sb_parsed_policy policy;
    ASSERT_OK(parse(
        "{\"filesystem\": {\"denyRead\": [\"Vault/\", \"\u0441\u0435\u043a\u0440\u0435\u0442\"]}}", &policy));
    sb_rules rules = rules_build(ARENA, &policy.stored);
    cr_expect(rules_judge(&rules, "a/.ENV", false) & RULE_SECRET);
    cr_expect(rules_judge(&rules, ".Git/HOOKS/pre-commit", false) & RULE_HELD);
    cr_expect(rules_judge(&rules, "vAULT/a", false) & RULE_BARRED);
    cr_expect(rules_judge(&rules, "\u0421\u0415\u041a\u0420\u0415\u0422", false) & RULE_BARRED);
    cr_expect(rules_judge(&rules, "src/aux.c", false) & RULE_BARRED);
    cr_expect_eq(rules_judge(&rules, "README.md", false), 0);
    cr_expect(rules_is_secret(bytes_of("_authToken=1\n"), ".NPMRC"));
}

Test(names, a_policy_may_name_paths_as_windows_does_but_a_pattern_has_slashes)
{
    sb_parsed_policy policy;
    fixture_mkdir("w");
    ASSERT_OK(parse(arena_format(ARENA,
                                 "{\"filesystem\": {\"denyRead\": [\"%s\\\\w\\\\vault\"], "
                                 "\"allowRead\": [\"~\\\\sdk\", \"d:\\\\tools\\\\\"]}}",
                                 fixture_path),
                    &policy));
    cr_assert(policy.stored.hidden.count == 1 && policy.stored.host_exposed.count == 2);
    cr_expect_str_eq(policy.stored.hidden.items[0], "/vault");
    cr_expect_str_eq(policy.stored.host_exposed.items[0], fixture_absolute("home/sdk"));
    cr_expect_str_eq(policy.stored.host_exposed.items[1], "D:/tools");
    ASSERT_FAILS_SAYING(SB_POLICY, "/ between directories",
                        parse("{\"filesystem\": {\"denyRead\": [\"vault\\\\*.json\"]}}", &policy));
}

Test(names, a_tool_path_is_judged_as_the_workspace_spells_it)
{
    const char *path;
    wchar_t alias[MAX_PATH];
    fixture_write("Long Directory/.env.production", "");
    ASSERT_OK(tool_path_take(ARENA, fixture_dir, bytes_of("long directory\\New\\file"), &path));
    cr_expect_str_eq(path, "Long Directory/New/file");
    ASSERT_FAILS_SAYING(SB_DENIED, "stream", tool_path_take(ARENA, fixture_dir, bytes_of("a.txt:s"), &path));
    ASSERT_FAILS_SAYING(SB_DENIED, "device", tool_path_take(ARENA, fixture_dir, bytes_of("a/nul"), &path));
    ASSERT_FAILS(SB_DENIED, tool_path_take(ARENA, fixture_dir, bytes_of("a\\..\\..\\b"), &path));

    cr_assert(GetShortPathNameW(L"Long Directory\\.env.production", alias, SB_COUNT(alias)));
    if (!wcschr(alias, '~'))
        cr_skip_test("this volume has no 8.3 names");
    ASSERT_OK(tool_path_take(ARENA, fixture_dir, bytes_of(windows_text(ARENA, alias, SIZE_MAX)), &path));
    cr_expect_str_eq(path, "Long Directory/.env.production");
    cr_expect_eq(fixture_status(windows_portable_path(ARENA, alias)).kind, OS_ABSENT);
}
