#include "maintain/subcommands.h"

#include "common/os/process.h"
#include "tests/unit/host/fake_installation.h"

static sb_host host;

static void begin(void)
{
    fixture_begin();
    os_prepare_host();
    fake_installation(bytes_of("no program"));
    host = (sb_host){.workspace = "", .out = {.stream = OS_NONE}, .err = {.stream = OS_NONE}, .json = true};
    ASSERT_OK(installation_open(&host.installation, fixture_absolute("libexec")));
}

static void end(void)
{
    installation_close(&host.installation);
    buffer_release(&host.document);
    arena_release(&host.arena);
    fixture_end();
}

TestSuite(maintain, .init = begin, .fini = end);

static sb_error perform(sb_texts words)
{
    SB_TRY(options_parse(&host.arena, &maintain_program, words, &host.options));
    SB_TRY(maintain_settle(&host));
    return host.options.subcommand->perform(&host);
}

#define PERFORM(...) perform(TEXTS_OF(__VA_ARGS__))
#define EXPECT_ANSWERED(part)                                                         \
    cr_expect(text_contains(buffer_bytes(&host.document), part), "no %s in %s", part, \
              buffer_text(&host.document))

Test(maintain, guesses_no_path)
{
    ASSERT_FAILS_SAYING(SB_USAGE, "--state-root", PERFORM("verify"));
    ASSERT_FAILS_SAYING(SB_USAGE, "absolute", PERFORM("verify", "--state-root", "state"));
    ASSERT_FAILS_SAYING(SB_USAGE, "--workspace",
                        PERFORM("restore", "abc", "--state-root", fixture_absolute("state")));
    ASSERT_FAILS_SAYING(SB_USAGE, "TRANSACTION",
                        PERFORM("restore", "--state-root", fixture_absolute("state")));
}

Test(maintain, status_needs_no_state_root)
{
    ASSERT_OK(PERFORM("status"));
    EXPECT_ANSWERED("\"installed\":true");
    EXPECT_ANSWERED("\"durable\":null");
}

Test(maintain, status_creates_no_state_root)
{
    ASSERT_OK(PERFORM("status", "--state-root", fixture_absolute("state/root")));
    EXPECT_ANSWERED("state/root\",\"durable\":");
    cr_expect_eq(fixture_status("state").kind, OS_ABSENT);
}

Test(maintain, status_gives_each_component_its_verdict)
{
    fixture_write("libexec/drafter", "altered");
    ASSERT_FAILS_SAYING(SB_COMPONENT, "drafter", PERFORM("status"));
    EXPECT_ANSWERED("\"installed\":false");
    EXPECT_ANSWERED("\"ok\":true,\"problem\":null},{\"name\":\"drafter\"");
    EXPECT_ANSWERED("\"ok\":false,\"problem\":\"the component drafter was altered");
}

Test(maintain, a_verify_that_could_not_finish_is_not_ok)
{
    ASSERT_FAILS(SB_ROLE_DIED, PERFORM("verify", "--state-root", fixture_absolute("state")));
    EXPECT_ANSWERED("\"ok\":false");
}
