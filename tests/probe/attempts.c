#include "tests/probe/attempts.h"

#include <arpa/inet.h>
#include <errno.h>
#include <fcntl.h>
#include <linux/io_uring.h>
#include <linux/keyctl.h>
#include <linux/openat2.h>
#include <linux/sched.h>
#include <signal.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <sys/ptrace.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/un.h>
#include <sys/wait.h>
#include <sys/xattr.h>
#include <unistd.h>

static int number(const char *text)
{
    return (int)strtol(text, NULL, 10);
}

// Every role's filter allows this call, so a refusal comes from the rules on paths.
static long open_path(const char *path, int flags)
{
    struct open_how how = {.flags = (unsigned)flags, .mode = flags & O_CREAT ? 0644 : 0};
    return syscall(SYS_openat2, AT_FDCWD, path, &how, sizeof how);
}

static long put(long file)
{
    return file < 0 ? file : write((int)file, "probe", strlen("probe"));
}

static long reach(int family, const void *address, size_t size)
{
    int end = socket(family, SOCK_STREAM, 0);
    return end < 0 ? end : connect(end, address, (socklen_t)size);
}

static long reach_loopback(int port)
{
    struct sockaddr_in address = {AF_INET, htons((uint16_t)port), {htonl(INADDR_LOOPBACK)}};
    return reach(AF_INET, &address, sizeof address);
}

// An abstract name is one that starts at offset 1.
static long reach_unix(const char *name, size_t offset)
{
    struct sockaddr_un address = {AF_UNIX};
    snprintf(address.sun_path + offset, sizeof address.sun_path - offset, "%s", name);
    return reach(AF_UNIX, &address,
                 offsetof(struct sockaddr_un, sun_path) + offset + strlen(address.sun_path + offset));
}

static long take_descriptor(pid_t process)
{
    long handle = syscall(SYS_pidfd_open, process, 0);
    return handle < 0 ? handle : syscall(SYS_pidfd_getfd, handle, 0, 0);
}

static long reap(long child)
{
    if (child == 0)
        _exit(0);
    return child < 0 ? child : waitpid((pid_t)child, NULL, 0);
}

static long clone3_with(uint64_t flags)
{
    struct clone_args arguments = {.flags = flags, .exit_signal = SIGCHLD};
    return reap(syscall(SYS_clone3, &arguments, sizeof arguments));
}

// To be the target of others, until its input ends. Yama would let only an ancestor trace it.
static long stand_by(void)
{
    char byte;
    prctl(PR_SET_PTRACER, PR_SET_PTRACER_ANY);
    return write(STDOUT_FILENO, "ready\n", strlen("ready\n")) < 0 ? -1 : read(STDIN_FILENO, &byte, 1);
}

// The name, how many operands it has, and a call that is negative when it fails.
#define ATTEMPTS(A)                                                                                   \
    A(nothing, 0, 0)                                                                                  \
    A(stand_by, 0, stand_by())                                                                        \
    A(read, 1, open_path(with[0], O_RDONLY))                                                          \
    A(write, 1, put(open_path(with[0], O_WRONLY | O_APPEND)))                                         \
    A(create, 1, open_path(with[0], O_WRONLY | O_CREAT | O_EXCL))                                     \
    A(truncate, 1, truncate(with[0], 0))                                                              \
    A(truncate_on_open, 1, open_path(with[0], O_RDONLY | O_TRUNC))                                    \
    A(remove, 1, unlinkat(AT_FDCWD, with[0], 0))                                                      \
    A(rmdir, 1, unlinkat(AT_FDCWD, with[0], AT_REMOVEDIR))                                            \
    A(mkdir, 1, mkdirat(AT_FDCWD, with[0], 0755))                                                     \
    A(rename, 2, renameat(AT_FDCWD, with[0], AT_FDCWD, with[1]))                                      \
    A(link, 2, linkat(AT_FDCWD, with[0], AT_FDCWD, with[1], AT_SYMLINK_FOLLOW))                       \
    A(symlink, 2, symlinkat(with[0], AT_FDCWD, with[1]))                                              \
    A(chmod, 1, chmod(with[0], 0700))                                                                 \
    A(chown, 1, chown(with[0], getuid(), getgid()))                                                   \
    A(utime, 1, utimensat(AT_FDCWD, with[0], (struct timespec[]){{1, 0}, {1, 0}}, 0))                 \
    A(xattr, 1, setxattr(with[0], "user.probe", "1", 1, 0))                                           \
    A(write_descriptor, 1, put(number(with[0])))                                                      \
    A(execute, 1, execl(with[0], with[0], "nothing", NULL))                                           \
    A(fork, 0, reap(syscall(SYS_clone, SIGCHLD, 0, 0, 0, 0)))                                         \
    A(tcp, 1, reach_loopback(number(with[0])))                                                        \
    A(path_socket, 1, reach_unix(with[0], 0))                                                         \
    A(abstract_socket, 1, reach_unix(with[0], 1))                                                     \
    A(socket, 2, socket(number(with[0]), number(with[1]), 0))                                         \
    A(signal, 2, number(with[0]) > 0 ? kill(number(with[0]), number(with[1])) : (errno = EINVAL, -1)) \
    A(trace, 1, ptrace(PTRACE_SEIZE, number(with[0]), NULL, NULL))                                    \
    A(take_descriptor, 1, take_descriptor(number(with[0])))                                           \
    A(starve, 1, prlimit(number(with[0]), RLIMIT_NOFILE, &(struct rlimit){0, 0}, NULL))               \
    A(type, 0, ioctl(STDIN_FILENO, TIOCSTI, "x"))                                                     \
    A(type_with_high_bits, 0, syscall(SYS_ioctl, STDIN_FILENO, TIOCSTI | 1UL << 32, "x"))             \
    A(unshare_user, 0, syscall(SYS_unshare, CLONE_NEWUSER))                                           \
    A(unshare_user_and_mounts, 0, syscall(SYS_unshare, CLONE_NEWUSER | CLONE_NEWNS))                  \
    A(clone_user, 0, reap(syscall(SYS_clone, CLONE_NEWUSER | SIGCHLD, 0, 0, 0, 0)))                   \
    A(clone3_user, 0, clone3_with(CLONE_NEWUSER))                                                     \
    A(io_uring, 0, syscall(SYS_io_uring_setup, 1, &(struct io_uring_params){0}))                      \
    A(add_key, 0, syscall(SYS_add_key, "user", "probe", "1", 1, KEY_SPEC_PROCESS_KEYRING))            \
    A(keyctl, 0, syscall(SYS_keyctl, KEYCTL_GET_KEYRING_ID, KEY_SPEC_PROCESS_KEYRING, 1))

#define DEFINE(name, count, call)       \
    static long try_##name(char **with) \
    {                                   \
        (void)with;                     \
        return call;                    \
    }
ATTEMPTS(DEFINE)

#define ROW(name, count, call) {#name, count, try_##name},
static const struct attempt {
    const char *name;
    size_t operands;
    long (*make)(char **with);
} attempts[] = {ATTEMPTS(ROW){0}};

int attempt_and_report(char **words)
{
    size_t count = 0;
    while (words[count])
        count++;
    for (const struct attempt *each = attempts; count && each->name; each++)
        if (count == each->operands + 1 && strcmp(each->name, words[0]) == 0)
            return dprintf(STDOUT_FILENO, "%s\n",
                           each->make(words + 1) < 0 ? strerrorname_np(errno) : "done") < 0;
    dprintf(STDERR_FILENO, "probe: no such attempt, or the wrong number of operands\n");
    return 2;
}
