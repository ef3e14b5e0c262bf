#include "launcher/run/linux/namespaces.h"

#include "common/os/linux/native.h"

#include <fcntl.h>
#include <linux/sched.h>
#include <net/if.h>
#include <sched.h>
#include <signal.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/socket.h>
#include <sys/syscall.h>

enum { SPACES = CLONE_NEWUSER | CLONE_NEWNS | CLONE_NEWPID | CLONE_NEWNET | CLONE_NEWIPC | CLONE_NEWUTS };

sb_texts namespaces_names(void)
{
    static const char *names[] = {"user", "mount", "pid", "net", "ipc", "uts"};
    return (sb_texts){names, SB_COUNT(names), SB_COUNT(names)};
}

sb_error namespaces_fork(bool wanted, pid_t *child, os_handle *handle)
{
    int descriptor = -1;
    *child = (pid_t)syscall(SYS_clone, (wanted ? SPACES : 0) | CLONE_PIDFD | SIGCHLD, NULL, &descriptor, NULL,
                            NULL);
    *handle = descriptor;
    if (*child < 0 && !wanted)
        return linux_error("start", "init");
    if (*child < 0 && errno == ENOSPC)
        return namespaces_refused(
            error_native(SB_LIMIT, "create", "namespaces", ENOSPC, "No more are allowed"));
    return *child < 0 ? namespaces_refused(linux_error("create", "namespaces")) : SB_OK;
}

bool namespaces_fork_into(bool wanted, os_dir group, pid_t *child, os_handle *handle)
{
    int descriptor = -1;
    struct clone_args how = {.flags = (wanted ? SPACES : 0) | CLONE_PIDFD | CLONE_INTO_CGROUP,
                             .pidfd = (uintptr_t)&descriptor,
                             .exit_signal = SIGCHLD,
                             .cgroup = (uint64_t)group};
    *child = (pid_t)syscall(SYS_clone3, &how, sizeof how);
    *handle = descriptor;
    return *child >= 0;
}

static SB_RESULT write_setting(const char *path, const char *value)
{
    OS_SCOPED os_file file = OS_NONE;
    SB_TRY(linux_opened(open(path, O_WRONLY | O_CLOEXEC), path, &file));
    LINUX_TRY(write(file, value, strlen(value)), "write", path);
    return SB_OK;
}

sb_error namespaces_map_identity(uint32_t user, uint32_t group)
{
    SB_SCOPED_ARENA arena = {0};
    SB_TRY(write_setting("/proc/self/setgroups", "deny"));
    SB_TRY(write_setting("/proc/self/gid_map", arena_format(&arena, "%u %u 1", group, group)));
    return write_setting("/proc/self/uid_map", arena_format(&arena, "%u %u 1", user, user));
}

sb_error namespaces_start_loopback(void)
{
    OS_SCOPED os_handle control = socket(AF_INET, SOCK_DGRAM | SOCK_CLOEXEC, 0);
    struct ifreq loopback = {.ifr_name = "lo", .ifr_flags = IFF_UP | IFF_LOOPBACK};
    LINUX_TRY(control, "start", "the loopback interface");
    LINUX_TRY(ioctl(control, SIOCSIFFLAGS, &loopback), "start", "the loopback interface");
    return SB_OK;
}

sb_error namespaces_refused(sb_error cause)
{
    return error_remedy(
        error_wrap(cause, SB_ISOLATION, "this system refuses the user namespace that a run needs"),
        "Allow unprivileged user namespaces: see the sysctls user.max_user_namespaces and, on "
        "Ubuntu, kernel.apparmor_restrict_unprivileged_userns. Docker's default profile and a "
        "chroot refuse them too.");
}
