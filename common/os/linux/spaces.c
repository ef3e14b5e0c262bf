#include "common/os/linux/spaces.h"

#include "common/os/linux/native.h"

#include <fcntl.h>
#include <sched.h>
#include <sys/mount.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/wait.h>

enum { STACK_SIZE = 16 * 1024 };

// It runs on our memory, while we wait.
static int try_mount(void *failure)
{
    if (failure && mount("proc", "/proc", "proc", MS_NOSUID | MS_NODEV | MS_NOEXEC | MS_RDONLY, NULL) < 0)
        *(int *)failure = errno;
    return 0;
}

static SB_RESULT try_in(int spaces, int *failure)
{
    _Alignas(16) char stack[STACK_SIZE];
    pid_t child = clone(try_mount, stack + sizeof stack, spaces | CLONE_VM | CLONE_VFORK, failure, NULL);
    LINUX_TRY(child, "create", "namespaces");
    TEMP_FAILURE_RETRY(waitpid(child, NULL, __WALL));
    return SB_OK;
}

static bool is_restricted_by_apparmor(void)
{
    char value = 0;
    OS_SCOPED os_file setting =
        open("/proc/sys/kernel/apparmor_restrict_unprivileged_userns", O_RDONLY | O_CLOEXEC);
    return setting != OS_NONE && read(setting, &value, 1) == 1 && value != '0';
}

// A container covers parts of /proc, and then the kernel allows no second one.
static bool has_covered_settings(void)
{
    struct statx proc, settings;
    return statx(AT_FDCWD, "/proc", 0, STATX_MNT_ID, &proc) < 0 ||
           statx(AT_FDCWD, "/proc/sys/kernel", 0, STATX_MNT_ID, &settings) < 0 ||
           proc.stx_mnt_id != settings.stx_mnt_id;
}

sb_error spaces_check_use(void)
{
    int failure = 0;
    if (prctl(PR_GET_SECCOMP) == 0 && !has_covered_settings() && !is_restricted_by_apparmor())
        return SB_OK;
    SB_TRY(try_in(CLONE_NEWUSER | CLONE_NEWNS | CLONE_NEWPID, &failure));
    errno = failure;
    return failure ? linux_error("mount", "/proc") : SB_OK;
}

// The kernel makes the namespace before it finds that it has nowhere to put the handle. So no child has to
// wait for a core.
sb_error spaces_check_creation(void)
{
    sb_error error = try_in(CLONE_NEWUSER | CLONE_FILES | CLONE_PIDFD, NULL);
    return error && error->native == EFAULT ? SB_OK : error;
}
