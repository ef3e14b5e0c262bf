#include "common/os/pager.h"
#include "common/os/stream.h"
#include "tests/unit/support/fixture.h"

FIXTURE_SUITE(pager);

static bool could_run(const char *command)
{
    OS_SCOPED os_handle terminal = OS_NONE;
    os_handle input;
    os_process process;
    ASSERT_OK(os_open_output("shown", &terminal));
    ASSERT_OK(os_pager_begin(command, terminal, &input, &process));
    return os_pager_end(&input, process);
}

Test(pager, one_that_is_missing_is_told_from_one_that_fails)
{
    cr_expect_not(could_run("no-such-pager"));
    cr_expect(could_run("cmd /c exit 1"));
}
