#include "host/core/group.h"

#include "host/core/writing.h"
#include "tests/unit/host/fake_installation.h"

#include <stdio.h>

static sb_host host;

static void end(void)
{
    installation_close(&host.installation);
    buffer_release(&host.document);
    arena_release(&host.arena);
    fixture_end();
}

TestSuite(group, .init = fixture_begin, .fini = end);

static void install(sb_bytes content)
{
    os_prepare_host();
    fake_installation(content);
    host = (sb_host){.home = "/home",
                     .state_root = fixture_absolute("state"),
                     .workspace = "",
                     .out = {.stream = OS_NONE},
                     .err = {.stream = OS_NONE}};
    ASSERT_OK(installation_open(&host.installation, fixture_absolute("libexec")));
}

static void install_false(void)
{
    SB_SCOPED_BUFFER program = {0};
    ASSERT_OK(os_slurp("/bin/false", 64 * SB_MIB, &program));
    install(buffer_bytes(&program));
}

static sb_error ask(sb_role role)
{
    SCOPED_GROUP group = {0};
    SB_TRY(group_start(&host, "", role, &group));
    return group_each(&group, role, SB_MESSAGE(&(sb_verify){}), SB_ALLOWED(finding_schema), NULL, NULL);
}

Test(group, says_how_a_role_ended_and_leaves_no_handle)
{
    install_false();
    ASSERT_FAILS_SAYING(SB_ROLE_DIED, "drafter exited with code 1", ask(ROLE_DRAFTER));
    size_t handles = fixture_open_handles();
    ASSERT_FAILS_SAYING(SB_ROLE_DIED, "launcher exited with code 1", ask(ROLE_LAUNCHER));
    cr_expect_eq(fixture_open_handles(), handles);
}

Test(group, a_role_that_is_no_program)
{
    install(bytes_of("words"));
    ASSERT_FAILS_SAYING(SB_ROLE_DIED, "could not be executed", ask(ROLE_FSREADER));
}

Test(group, nothing_starts_while_any_component_is_altered)
{
    install_false();
    fixture_write("libexec/fsreader", "other");
    ASSERT_FAILS_SAYING(SB_COMPONENT, "fsreader", ask(ROLE_DRAFTER));
}

Test(group, what_runs_is_the_file_that_was_checked)
{
    SCOPED_GROUP group = {0};
    install_false();
    ASSERT_OK(group_open(&host, "", &group));
    fixture_write("other", "words");
    cr_assert_eq(rename("other", "libexec/drafter"), 0);
    ASSERT_OK(group_add(&group, ROLE_DRAFTER));
    ASSERT_FAILS_SAYING(SB_ROLE_DIED, "exited with code 1",
                        group_expect(&group, ROLE_DRAFTER, draft_info_schema, &(sb_draft_info){0}));
}

Test(group, the_outcome_of_a_writer_that_died_is_unknown)
{
    install_false();
    ASSERT_FAILS_SAYING(SB_ROLE_DIED, "the outcome of the undo is unknown",
                        writing_perform(&host, SB_MESSAGE(&(sb_undo){""})));
    cr_expect_str_eq(buffer_text(&host.document), "{\"state\":\"unknown\"}");
}
