#include "host/core/installation.h"

#include "tests/unit/host/fake_installation.h"

#include <stdio.h>
#include <unistd.h>

FIXTURE_SUITE(installation);

enum { SETTLED_MICROSECONDS = 50000 };

static sb_error check(const char *state_root)
{
    __attribute__((cleanup(installation_close))) sb_installation installation = {0};
    SB_TRY(installation_open(&installation, fixture_absolute("libexec")));
    installation_examine(&installation, fixture_absolute(state_root));
    return installation_verdict(&installation);
}

static sb_error parse(const char *version, int protocol, const char *sources, const char *components)
{
    const char *text = arena_format(
        &fixture_arena, "{\"version\": \"%s\", \"protocol\": %d, \"sources\": \"%s\", \"components\": %s}",
        version, protocol, sources, components);
    return manifest_parse(&fixture_arena, bytes_of(text), &(component_list){0});
}

Test(installation, is_found_from_either_host)
{
    cr_expect_str_eq(installation_directory(&fixture_arena, "/p/bin/ysb"), "/p/libexec/ycode-sandbox");
    cr_expect_str_eq(installation_directory(&fixture_arena, "/bin/ysb"), "/libexec/ycode-sandbox");
    cr_expect_str_eq(installation_directory(&fixture_arena, "/p/libexec/ycode-sandbox/maintain"),
                     "/p/libexec/ycode-sandbox");
}

Test(installation, a_manifest_of_another_build_is_refused)
{
    ASSERT_OK(parse(SB_VERSION, SB_PROTOCOL, sb_source_digest, "[]"));
    ASSERT_FAILS_SAYING(SB_COMPONENT, "9.9", parse("9.9", SB_PROTOCOL, sb_source_digest, "[]"));
    ASSERT_FAILS_SAYING(SB_COMPONENT, "protocol 99", parse(SB_VERSION, 99, sb_source_digest, "[]"));
    ASSERT_FAILS_SAYING(SB_COMPONENT, "sources", parse(SB_VERSION, SB_PROTOCOL, "other", "[]"));
    ASSERT_FAILS_SAYING(SB_COMPONENT, "malformed", parse(SB_VERSION, SB_PROTOCOL, sb_source_digest, "[{}]"));
    ASSERT_FAILS_SAYING(SB_COMPONENT, "malformed", parse(SB_VERSION, SB_PROTOCOL, sb_source_digest, "["));
}

Test(installation, every_role_has_to_be_listed)
{
    sb_installation empty = {0};
    ASSERT_FAILS_SAYING(SB_COMPONENT, "launcher", installation_verdict(&empty));
}

Test(installation, what_is_missing_or_altered_is_named)
{
    ASSERT_FAILS_SAYING(SB_COMPONENT, "manifest", check("state"));
    fake_installation(bytes_of("program"));
    ASSERT_OK(check("state"));
    fixture_write("libexec/journald", "PROGRAM");
    ASSERT_FAILS_SAYING(SB_COMPONENT, "journald was altered", check("state"));
    cr_assert_eq(remove("libexec/drafter"), 0);
    ASSERT_FAILS_SAYING(SB_COMPONENT, "drafter is missing", check("state"));
}

Test(installation, the_state_root_is_never_created)
{
    fake_installation(bytes_of("program"));
    usleep(SETTLED_MICROSECONDS);
    ASSERT_OK(check("state"));
    cr_expect_eq(fixture_status("state").kind, OS_ABSENT);
}

Test(installation, a_passed_check_is_remembered_until_the_file_changes)
{
    fake_installation(bytes_of("program"));
    fixture_mkdir("state/cache");
    usleep(SETTLED_MICROSECONDS);
    ASSERT_OK(check("state"));
    os_status written = fixture_status("state/cache/components");
    usleep(SETTLED_MICROSECONDS);
    ASSERT_OK(check("state"));
    cr_expect_eq(fixture_status("state/cache/components").ctime, written.ctime, "nothing was hashed again");

    int64_t mtime = fixture_status("libexec/fswriter").mtime;
    fixture_write("libexec/fswriter", "PROGRAM");
    ASSERT_OK(os_set_time(fixture_open("libexec/fswriter"), mtime));
    usleep(SETTLED_MICROSECONDS);
    for (int again = 0; again < 2; again++)
        ASSERT_FAILS_SAYING(SB_COMPONENT, "fswriter", check("state"));
}

Test(installation, a_garbled_cache_is_only_slower)
{
    fake_installation(bytes_of("program"));
    fixture_write_bytes("state/cache/components", LITERAL_BYTES("\n\0\xff\n\n"));
    ASSERT_OK(check("state"));
}

Test(installation, a_change_while_the_host_waits_is_noticed)
{
    __attribute__((cleanup(installation_close))) sb_installation installation = {0};
    fake_installation(bytes_of("program"));
    ASSERT_OK(installation_open(&installation, fixture_absolute("libexec")));
    installation_examine(&installation, NULL);
    ASSERT_OK(installation_verdict(&installation));
    fixture_write("libexec/fswriter", "PROGRAM");
    installation_examine(&installation, NULL);
    ASSERT_FAILS_SAYING(SB_COMPONENT, "fswriter", installation_verdict(&installation));
}
