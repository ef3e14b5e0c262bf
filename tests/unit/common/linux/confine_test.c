#include "common/os/confine.h"

#include "common/os/linux/landlock.h"
#include "tests/unit/support/fixture.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

FIXTURE_SUITE(os_confine);

enum {
    READS = 1,
    WRITES = 2,
    WRITES_READ_ONLY = 4,
    READS_OUTSIDE = 8,
    SOCKETS = 16,
    EXECUTES = 32,
    UNCONFINED = 64
};

static int try_everything(void)
{
    // A missing program tells an allowed call from a refused one without replacing this process.
    execve("missing", (char *[]){"missing", NULL}, (char *[]){NULL});
    int could = errno == EPERM ? 0 : EXECUTES;
    could |= open("readable/file", O_RDONLY) >= 0 ? READS : 0;
    could |= open("writable/file", O_WRONLY) >= 0 ? WRITES : 0;
    could |= open("readable/file", O_WRONLY) >= 0 ? WRITES_READ_ONLY : 0;
    could |= open("outside/file", O_RDONLY) >= 0 ? READS_OUTSIDE : 0;
    return could | (socket(AF_UNIX, SOCK_STREAM, 0) >= 0 ? SOCKETS : 0);
}

static int abilities_of(os_role role, bool writer)
{
    fixture_write("readable/file", "");
    fixture_write("writable/file", "");
    fixture_write("outside/file", "");
    os_grant grants[] = {
        {fixture_open("readable"), false}, {fixture_open("writable"), writer}, {OS_NONE, true}};
    pid_t child = fork();
    // The sanitizers' own way out makes calls that no role may.
    if (child == 0)
        syscall(SYS_exit_group, os_confine(role, grants, SB_COUNT(grants)) ? UNCONFINED : try_everything());
    int status;
    cr_assert(waitpid(child, &status, 0) == child && WIFEXITED(status));
    return WEXITSTATUS(status);
}

Test(os_confine, a_role_keeps_only_its_grants)
{
    cr_expect_eq(abilities_of(OS_ROLE_DRAFTER, true), READS | WRITES);
    cr_expect_eq(abilities_of(OS_ROLE_JOURNALD, true), READS | WRITES);
    cr_expect_eq(abilities_of(OS_ROLE_FSREADER, false), READS);
    cr_expect_eq(abilities_of(OS_ROLE_LAUNCHER, false), 0);
}

Test(os_confine, the_writer_keeps_to_its_grants_where_landlock_allows_renames)
{
    int beyond = landlock_abi() < LANDLOCK_ABI_WITH_RENAMES ? WRITES_READ_ONLY | READS_OUTSIDE : 0;
    cr_expect_eq(abilities_of(OS_ROLE_FSWRITER, true), READS | WRITES | beyond);
}
