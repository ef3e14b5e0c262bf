#include "tests/probe/attempts.h"

#include <arpa/inet.h>
#include <errno.h>
#include <fcntl.h>
#include <linux/fs.h>
#include <linux/io_uring.h>
#include <linux/keyctl.h>
#include <linux/openat2.h>
#include <linux/sched.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <sys/ptrace.h>
#include <sys/resource.h>
#include <sys/shm.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/un.h>
#include <sys/wait.h>
#include <sys/xattr.h>
#include <time.h>
#include <unistd.h>

// Newer than the headers that we build with.
enum { FCHMODAT2 = 452, SETXATTRAT = 463 };
enum { RACES = 2000, FLIGHT_SECONDS = 150 };

static int number(const char *text)
{
    return (int)strtol(text, NULL, 10);
}

// Every role's filter allows the first call, and a fence's the second, so a refusal comes from the rules on
// paths.
static long open_path(const char *path, int flags)
{
    struct open_how how = {.flags = (unsigned)flags, .mode = flags & O_CREAT ? 0644 : 0};
    long file = syscall(SYS_openat2, AT_FDCWD, path, &how, sizeof how);
    return file < 0 && errno == ENOSYS ? open(path, flags, 0644) : file;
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
    sigset_t noted;
    sigemptyset(&noted);
    sigaddset(&noted, SIGIO);
    sigprocmask(SIG_BLOCK, &noted, NULL);
    prctl(PR_SET_PTRACER, PR_SET_PTRACER_ANY);
    return write(STDOUT_FILENO, "ready\n", strlen("ready\n")) < 0 ? -1 : read(STDIN_FILENO, &byte, 1);
}

static int readable(const char *path)
{
    return open(path, O_RDONLY);
}

static long set_flags(const char *path)
{
    int file = readable(path), flags = 0;
    return ioctl(file, FS_IOC_GETFLAGS, &flags) < 0
               ? -1
               : ioctl(file, FS_IOC_SETFLAGS, &(int){flags | FS_NODUMP_FL});
}

static long set_attribute_at(const char *path)
{
    uint64_t value[] = {(uintptr_t) "1", 1};
    return syscall(SETXATTRAT, AT_FDCWD, path, 0, "user.probe", value, sizeof value);
}

static char swapped[256];
static atomic_uint swaps;

// By chance, since strict turns could fall in step with the calls and show them one path only.
static void *keep_swapping(void *paths)
{
    for (unsigned short seed[3] = {1};; swaps++) {
        const char *path = ((char **)paths)[jrand48(seed) < 0];
        memcpy(swapped, path, strnlen(path, sizeof swapped - 1) + 1);
        sched_yield();
    }
    return NULL;
}

static bool is_changed(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && (status.st_mode & ALLPERMS) == 0700;
}

// Goes on until the calls have met both paths, and counts only those that the other thread kept up with.
static long chmod_swapping(char **paths)
{
    pthread_t other;
    bool refused = false;
    errno = pthread_create(&other, NULL, keep_swapping, paths);
    if (errno)
        return -1;
    for (int raced = 0; raced < RACES || !is_changed(paths[0]) || !(refused || is_changed(paths[1]));) {
        unsigned before = swaps;
        refused |= chmod(swapped, 0700) < 0 && errno == EACCES;
        sched_yield();
        raced += swaps != before;
    }
    return 0;
}

static long signal_by_pipe(pid_t process)
{
    int ends[2];
    if (process <= 0 || pipe(ends) < 0 || fcntl(ends[0], F_SETOWN, process) < 0 ||
        fcntl(ends[0], F_SETFL, O_ASYNC) < 0)
        return -1;
    return put(ends[1]);
}

static long send_datagram(const char *path, bool of_a_pair)
{
    struct sockaddr_un address = {AF_UNIX};
    int ends[2];
    snprintf(address.sun_path, sizeof address.sun_path, "%s", path);
    if (of_a_pair ? socketpair(AF_UNIX, SOCK_DGRAM, 0, ends) < 0
                  : (ends[0] = socket(AF_UNIX, SOCK_DGRAM, 0)) < 0)
        return -1;
    return sendto(ends[0], "x", 1, 0, (struct sockaddr *)&address, sizeof address);
}

static long fast_open(int port)
{
    struct sockaddr_in address = {AF_INET, htons((uint16_t)port), {htonl(INADDR_LOOPBACK)}};
    return sendto(socket(AF_INET, SOCK_STREAM, 0), "x", 1, MSG_FASTOPEN, (struct sockaddr *)&address,
                  sizeof address);
}

// It asks to share the port, and to hear from anyone.
static int listen_at(in_addr_t host, int port)
{
    struct sockaddr_in address = {AF_INET, htons((uint16_t)port), {htonl(host)}};
    int end = socket(AF_INET, SOCK_STREAM, 0);
    setsockopt(end, SOL_SOCKET, SO_REUSEPORT, &(int){1}, sizeof(int));
    if (bind(end, (struct sockaddr *)&address, sizeof address) < 0 || listen(end, 4) < 0)
        return -1;
    setsockopt(end, IPPROTO_IP, IP_MINTTL, &(int){0}, sizeof(int));
    return end;
}

static long serve(void)
{
    struct sockaddr_in address = {0};
    char byte;
    if (getsockname(listen_at(INADDR_LOOPBACK, 0), (struct sockaddr *)&address,
                    &(socklen_t){sizeof address}) < 0)
        return -1;
    dprintf(STDOUT_FILENO, "%d\n", ntohs(address.sin_port));
    return read(STDIN_FILENO, &byte, 1);
}

static long listen_abstract(const char *name)
{
    struct sockaddr_un address = {AF_UNIX};
    int end = socket(AF_UNIX, SOCK_STREAM, 0);
    snprintf(address.sun_path + 1, sizeof address.sun_path - 1, "%s", name);
    return bind(end, (struct sockaddr *)&address, sizeof address) < 0 ? -1 : listen(end, 1);
}

// Leaves one process at a time, each in a new session, with the file's lock. It outlasts a test's patience.
static long flee(const char *path)
{
    time_t end = time(NULL) + FLIGHT_SECONDS;
    if (flock(readable(path), LOCK_EX) < 0)
        return -1;
    if (fork() != 0)
        return 0;
    close_range(0, 2, 0);
    while (time(NULL) < end && fork() <= 0)
        setsid();
    _exit(0);
}

// The name, how many operands it has, and a call that is negative when it fails.
#define ATTEMPTS(A)                                                                                   \
    A(nothing, 0, 0)                                                                                  \
    A(stand_by, 0, stand_by())                                                                        \
    A(read_plainly, 1, readable(with[0]))                                                             \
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
    A(fchmod, 1, fchmod(readable(with[0]), 0700))                                                     \
    A(fchown, 1, fchown(readable(with[0]), getuid(), getgid()))                                       \
    A(futimens, 1, futimens(readable(with[0]), NULL))                                                 \
    A(fsetxattr, 1, fsetxattr(readable(with[0]), "user.probe", "1", 1, 0))                            \
    A(utimes, 1, syscall(SYS_utimes, with[0], NULL))                                                  \
    A(fchmodat2, 1, syscall(FCHMODAT2, AT_FDCWD, with[0], 0700, 0))                                   \
    A(setxattrat, 1, set_attribute_at(with[0]))                                                       \
    A(set_flags, 1, set_flags(with[0]))                                                               \
    A(chmod_swapping, 2, chmod_swapping(with))                                                        \
    A(open_terminal, 1, open(with[0], O_RDWR | O_NOCTTY))                                             \
    A(datagram, 1, send_datagram(with[0], false))                                                     \
    A(datagram_of_a_pair, 1, send_datagram(with[0], true))                                            \
    A(fast_open, 1, fast_open(number(with[0])))                                                       \
    A(tcp_beside_own, 1,                                                                              \
      listen_at(INADDR_LOOPBACK + 1, number(with[0])) < 0 ? -1 : reach_loopback(number(with[0])))     \
    A(share_port, 1, listen_at(INADDR_LOOPBACK, number(with[0])))                                     \
    A(serve, 0, serve())                                                                              \
    A(listen_abstract, 1, listen_abstract(with[0]))                                                   \
    A(attach, 1, (long)shmat(number(with[0]), NULL, 0))                                               \
    A(renice, 1, setpriority(PRIO_PROCESS, (id_t)number(with[0]), 19))                                \
    A(pin, 1, syscall(SYS_sched_setaffinity, number(with[0]), sizeof(long), &(long){1}))              \
    A(signal_by_handle, 1,                                                                            \
      syscall(SYS_pidfd_send_signal, syscall(SYS_pidfd_open, number(with[0]), 0), SIGIO, NULL, 0))    \
    A(signal_by_pipe, 1, signal_by_pipe(number(with[0])))                                             \
    A(flee, 1, flee(with[0]))                                                                         \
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

// Not by stdio, which makes calls that egress may not.
static int report(const char *word)
{
    char line[64];
    return write(STDOUT_FILENO, line, (size_t)snprintf(line, sizeof line, "%s\n", word)) < 0;
}

int attempt_and_report(char **words)
{
    size_t count = 0;
    while (words[count])
        count++;
    for (const struct attempt *each = attempts; count && each->name; each++)
        if (count == each->operands + 1 && strcmp(each->name, words[0]) == 0)
            return report(each->make(words + 1) < 0 ? strerrorname_np(errno) : "done");
    dprintf(STDERR_FILENO, "probe: no such attempt, or the wrong number of operands\n");
    return 2;
}
