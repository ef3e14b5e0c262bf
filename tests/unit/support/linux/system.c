#include "tests/unit/support/system.h"

#include "common/os/process.h"

#include <fcntl.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <unistd.h>

enum { NOBODY = 65534 };

static bool dropped_root;

const char *system_enter_new_directory(void)
{
    const char *temporary = os_variable("TMPDIR");
    char *made = arena_format(&fixture_arena, "%s/ysb-unit-XXXXXX", temporary ? temporary : "/tmp");
    cr_assert(mkdtemp(made) && chdir(made) == 0);
    umask(022);
    return ".";
}

bool system_leave_directory(void)
{
    // A change of user makes a process undumpable, and the leak checker has to trace it.
    if (dropped_root && (seteuid(0) < 0 || prctl(PR_SET_DUMPABLE, 1) < 0))
        abort();
    return true;
}

void system_make_directory(const char *path)
{
    cr_assert_eq(mkdir(path, 0755), 0, "cannot create %s", path);
}

os_handle system_open(const char *path)
{
    return open(path, O_RDONLY | O_CLOEXEC);
}

void fixture_drop_root(void)
{
    dropped_root = geteuid() == 0;
    if (dropped_root)
        cr_assert(chown(fixture_path, NOBODY, (gid_t)-1) == 0 && seteuid(NOBODY) == 0);
}

size_t fixture_open_handles(void)
{
    SB_SCOPED_ARENA arena = {0};
    OS_SCOPED os_dir dir = OS_NONE;
    os_entries entries = {0};
    ASSERT_OK(os_open_root("/proc/self/fd", &dir));
    ASSERT_OK(os_list(&arena, dir, &entries));
    return entries.count;
}
