#include "common/os/process.h"

#include "common/os/stream.h"
#include "tests/unit/support/fixture.h"

#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

FIXTURE_SUITE(os_process);

// Says how it ended, and leaves what it printed in `out`.
static const char *run(const char *program, const char *script)
{
    OS_SCOPED os_handle out = OS_NONE;
    os_process process;
    ASSERT_OK(os_open_output("out", &out));
    ASSERT_OK(os_spawn(fixture_open(program), (const char *[]){"sh", "-c", script, NULL},
                       (os_handle[]){OS_NONE, out, out}, 3, &process));
    return os_reap(&fixture_arena, process);
}

Test(os_process, a_child_gets_no_environment_and_no_stray_handle)
{
    cr_assert_eq(setenv("TOKEN", "secret", 1), 0);
    int stray = fcntl(fixture_dir, F_DUPFD, 50);
    run("/bin/sh",
        arena_format(&fixture_arena,
                     "echo \"[$TOKEN]\"; for n in 0 1 %d; do [ -e /proc/self/fd/$n ] && echo $n; done",
                     stray));
    cr_expect_str_eq(fixture_read("out"), "[]\n1\n");
}

Test(os_process, the_way_a_child_ended_is_worded)
{
    fixture_write("text", "not a program");
    cr_expect_str_eq(run("/bin/sh", "exit 3"), "exited with code 3");
    cr_expect_str_eq(run("/bin/sh", "kill -9 $$"), "was killed by signal 9");
    cr_expect_str_eq(run("text", ""), "could not be executed");
}

Test(os_process, signals_arrive_as_events_unless_the_caller_ignores_them)
{
    OS_SCOPED os_handle events = OS_NONE;
    int event, ready;
    (void)signal(SIGHUP, SIG_IGN);
    ASSERT_OK(os_watch_events(&events));
    cr_assert(raise(SIGHUP) == 0 && raise(SIGWINCH) == 0);
    ASSERT_OK(os_next_event(events, &event));
    cr_expect_eq(event, OS_EVENT_RESIZE);
    ASSERT_OK(os_wait_readable(&events, 1, 0, &ready));
    cr_expect_eq(ready, -1);
}
