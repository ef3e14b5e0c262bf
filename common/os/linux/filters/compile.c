// A build tool: prints every seccomp filter as C, so that no start-up pays for compiling one.
#include "../fence_mark.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/filter.h>
#include <linux/sockios.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sched.h>
#include <seccomp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/socket.h>
#include <sys/stat.h>

// What roles may call. Anything else fails with EPERM.
#define EVERY_ROLE                                                                                   \
    "read write poll ppoll close brk mmap munmap mremap mprotect madvise exit exit_group getrandom " \
    "clock_gettime clock_nanosleep restart_syscall rt_sigprocmask rt_sigaction rt_sigreturn futex "  \
    "geteuid getegid getpid gettid sysinfo "
#define READING \
    "openat openat2 statx newfstatat fstat fstatfs getdents64 lseek pread64 readlink readlinkat flock "
#define WRITING "pwrite64 ftruncate fsync mkdirat renameat renameat2 unlinkat "
#define THREADS "sched_getaffinity set_robust_list rseq "
#define WATCHING "inotify_init1 inotify_add_watch inotify_rm_watch "
#define MODES "chmod fchmod fchmodat fchmodat2 utimensat "

static const struct {
    const char *name;
    const char *calls;
} roles[] = {
    {"drafter", EVERY_ROLE READING WRITING THREADS MODES WATCHING
     "sync_file_range syncfs fgetxattr "
     "copy_file_range sendfile symlinkat flistxattr fsetxattr fremovexattr fchown"},
    {"launcher", EVERY_ROLE THREADS "openat2 flock recvmsg wait4 pidfd_send_signal pipe2 splice tee lseek"},
    {"fsreader", EVERY_ROLE READING WATCHING},
    {"fswriter", EVERY_ROLE READING WRITING THREADS MODES
     "sync_file_range syncfs copy_file_range sendfile linkat symlinkat fchown "
     "fgetxattr flistxattr fsetxattr fremovexattr"},
    {"journald", EVERY_ROLE READING WRITING "fdatasync"},
    {"egress", EVERY_ROLE THREADS "accept4 bind listen connect shutdown getsockname getsockopt setsockopt "
                                  "sendto sendmsg recvfrom recvmsg writev pipe2 splice"},
};

// What a command may not call: ways to new namespaces and mounts, to the kernel's larger attack
// surfaces, and to state that namespaces do not separate.
static const char command_refused[] =
    "mount umount umount2 pivot_root chroot setns open_tree move_mount fsopen fsconfig fsmount fspick "
    "mount_setattr open_by_handle_at add_key request_key keyctl bpf perf_event_open userfaultfd "
    "fanotify_init syslog acct quotactl swapon swapoff reboot kexec_load kexec_file_load init_module "
    "finit_module delete_module iopl ioperm";
// Programs fall back to older calls when told that these do not exist. A filter cannot see the
// arguments of any of them.
static const char command_absent[] = "clone3 io_uring_setup io_uring_enter io_uring_register";

enum {
    REQUEST_WITHOUT_SIZE = 0xffff,
    EXT4_MOVE_EXTENTS = _IO('f', 15),
    XFS_SWAP_EXTENTS = _IO('X', 109),
    F2FS_MOVE_RANGE = _IO(0xf5, 9),
};

static void check(int result)
{
    if (result < 0) {
        (void)fprintf(stderr, "cannot build a seccomp filter: %s\n", strerror(-result));
        exit(1);
    }
}

// Skips names that this libseccomp does not know: so does the C library beside it.
static void add_calls(scmp_filter_ctx filter, uint32_t action, const char *calls)
{
    char *names = strdup(calls), *rest = names;
    for (char *name; (name = strsep(&rest, " "));)
        if (seccomp_syscall_resolve_name(name) != __NR_SCMP_ERROR)
            check(seccomp_rule_add(filter, action, seccomp_syscall_resolve_name(name), 0));
    free(names);
}

static void add_masked(scmp_filter_ctx filter, uint32_t action, int call, unsigned argument, uint32_t mask,
                       uint32_t value)
{
    check(seccomp_rule_add(filter, action, call, 1, SCMP_CMP(argument, SCMP_CMP_MASKED_EQ, mask, value)));
}

// The kernel reads only the low half of these arguments.
static void add_when(scmp_filter_ctx filter, uint32_t action, int call, unsigned argument, uint32_t value)
{
    add_masked(filter, action, call, argument, ~0U, value);
}

static void add_flag(scmp_filter_ctx filter, uint32_t action, int call, uint32_t flag)
{
    check(seccomp_rule_add(filter, action, call, 1, SCMP_A0(SCMP_CMP_MASKED_EQ, flag, flag)));
}

static void print(const char *name, scmp_filter_ctx filter)
{
    FILE *program = tmpfile();
    check(program ? seccomp_attr_set(filter, SCMP_FLTATR_CTL_OPTIMIZE, 2) : -errno);
    check(seccomp_export_bpf(filter, fileno(program)));
    rewind(program);
    printf("static const struct sock_filter %s[] = {\n", name);
    for (struct sock_filter step; fread(&step, sizeof step, 1, program) == 1;)
        printf("    {%u, %u, %u, %uU},\n", step.code, step.jt, step.jf, step.k);
    printf("};\nconst struct sock_fprog seccomp_%s = {SB_COUNT(%s), (struct sock_filter *)%s};\n", name, name,
           name);
    check(fclose(program));
    seccomp_release(filter);
}

// TCP, and UDP for the resolver. A Unix socket would reach the host's services.
static void allow_internet(scmp_filter_ctx filter)
{
    static const uint32_t families[] = {AF_INET, AF_INET6}, types[] = {SOCK_STREAM, SOCK_DGRAM};
    static const uint32_t controls[] = {F_GETFL, F_SETFL, F_SETFD, F_SETPIPE_SZ};
    for (size_t i = 0; i < 4; i++) {
        check(seccomp_rule_add(filter, SCMP_ACT_ALLOW, SCMP_SYS(socket), 3,
                               SCMP_A0(SCMP_CMP_EQ, families[i / 2]),
                               SCMP_A1(SCMP_CMP_MASKED_EQ, 0xff, types[i % 2]), SCMP_A2(SCMP_CMP_EQ, 0)));
        add_when(filter, SCMP_ACT_ALLOW, SCMP_SYS(fcntl), 1, controls[i]);
    }
}

static scmp_filter_ctx role_filter(const char *name, const char *calls)
{
    scmp_filter_ctx filter = seccomp_init(SCMP_ACT_ERRNO(EPERM));
    add_calls(filter, SCMP_ACT_ALLOW, calls);
    if (strstr(calls, THREADS)) {
        add_calls(filter, SCMP_ACT_ERRNO(ENOSYS), "clone3");
        add_flag(filter, SCMP_ACT_ALLOW, SCMP_SYS(clone), CLONE_THREAD);
    }
    if (strcmp(name, "fswriter") == 0 || strcmp(name, "fsreader") == 0) {
        add_when(filter, SCMP_ACT_ALLOW, SCMP_SYS(fcntl), 1, F_SETLEASE);
        add_when(filter, SCMP_ACT_ALLOW, SCMP_SYS(fcntl), 1, F_GETLEASE);
    }
    if (strstr(calls, WATCHING))
        add_when(filter, SCMP_ACT_ALLOW, SCMP_SYS(ioctl), 1, FIONREAD);
    // An overlay's mark for a removed name, and no real device.
    if (strcmp(name, "drafter") == 0)
        check(seccomp_rule_add(filter, SCMP_ACT_ALLOW, SCMP_SYS(mknodat), 2, SCMP_A2(SCMP_CMP_EQ, S_IFCHR),
                               SCMP_A3(SCMP_CMP_EQ, 0)));
    if (strcmp(name, "egress") == 0)
        allow_internet(filter);
    if (strcmp(name, "launcher") == 0) {
        add_when(filter, SCMP_ACT_ALLOW, SCMP_SYS(fcntl), 1, F_SETPIPE_SZ);
        add_when(filter, SCMP_ACT_ALLOW, SCMP_SYS(fcntl), 1, F_GETPIPE_SZ);
        add_when(filter, SCMP_ACT_ALLOW, SCMP_SYS(fcntl), 1, F_DUPFD_CLOEXEC);
        add_when(filter, SCMP_ACT_ALLOW, SCMP_SYS(ioctl), 1, TIOCSWINSZ);
        add_when(filter, SCMP_ACT_ALLOW, SCMP_SYS(ioctl), 1, FIONREAD);
        add_when(filter, SCMP_ACT_ALLOW, SCMP_SYS(unlinkat), 2, AT_REMOVEDIR);
    }
    return filter;
}

// A network namespace separates these families. It does not separate others, such as vsock.
static void refuse_other_sockets(scmp_filter_ctx filter)
{
    uint32_t refuse = SCMP_ACT_ERRNO(EAFNOSUPPORT);
    for (uint32_t family = 0; family < AF_NETLINK; family++)
        if (family != AF_UNIX && family != AF_INET && family != AF_INET6)
            add_when(filter, refuse, SCMP_SYS(socket), 0, family);
    check(seccomp_rule_add(filter, refuse, SCMP_SYS(socket), 1, SCMP_A0(SCMP_CMP_GT, AF_NETLINK)));
}

static scmp_filter_ctx command_filter(void)
{
    uint32_t refuse = SCMP_ACT_ERRNO(EPERM);
    scmp_filter_ctx filter = seccomp_init(SCMP_ACT_ALLOW);
    check(seccomp_attr_set(filter, SCMP_FLTATR_ACT_BADARCH, SCMP_ACT_KILL_PROCESS));
    // The same rules hold for 32-bit programs. Their socketcall hides the family, so it makes no socket.
    if (seccomp_arch_native() == SCMP_ARCH_X86_64)
        check(seccomp_arch_add(filter, SCMP_ARCH_X86));
    add_calls(filter, refuse, command_refused);
    add_calls(filter, SCMP_ACT_ERRNO(ENOSYS), command_absent);
    // Without capabilities, every other kind of namespace needs a user namespace first.
    add_flag(filter, refuse, SCMP_SYS(clone), CLONE_NEWUSER);
    add_flag(filter, refuse, SCMP_SYS(unshare), CLONE_NEWUSER);
    add_when(filter, refuse, SCMP_SYS(ioctl), 1, TIOCSTI);
    add_when(filter, refuse, SCMP_SYS(ioctl), 1, TIOCLINUX);
    // These exchange two files' blocks and leave their times, which are how a change to a copy is found.
    static const uint32_t swaps[] = {EXT4_MOVE_EXTENTS, XFS_SWAP_EXTENTS, F2FS_MOVE_RANGE};
    for (size_t i = 0; i < sizeof swaps / sizeof *swaps; i++)
        add_masked(filter, SCMP_ACT_ERRNO(ENOTTY), SCMP_SYS(ioctl), 1, REQUEST_WITHOUT_SIZE, swaps[i]);
    // Init has the command's uid. Left without descriptors, it could no longer measure the run.
    add_when(filter, refuse, SCMP_SYS(prlimit64), 0, 1);
    refuse_other_sockets(filter);
    return filter;
}

// This call trusts the size that an overlay saw at its look-up, and nothing reports that a file has since
// grown through a name outside the workspace. Its callers know this answer, and read the file instead.
static scmp_filter_ctx inherited_view_filter(void)
{
    scmp_filter_ctx filter = seccomp_init(SCMP_ACT_ALLOW);
    if (seccomp_arch_native() == SCMP_ARCH_X86_64)
        check(seccomp_arch_add(filter, SCMP_ARCH_X86));
    add_calls(filter, SCMP_ACT_ERRNO(EXDEV), "copy_file_range");
    return filter;
}

static scmp_filter_ctx rename_filter(void)
{
    scmp_filter_ctx filter = seccomp_init(SCMP_ACT_ALLOW);
    check(seccomp_attr_set(filter, SCMP_FLTATR_ACT_BADARCH, SCMP_ACT_ALLOW)); // it only helps calls along
    add_calls(filter, SCMP_ACT_NOTIFY, "rename renameat renameat2");
    return filter;
}

static scmp_filter_ctx write_filter(void)
{
    scmp_filter_ctx filter = rename_filter();
    add_calls(filter, SCMP_ACT_NOTIFY, "creat truncate chmod fchmodat utimensat link linkat");
    for (uint32_t access = O_WRONLY; access <= O_RDWR; access++) {
        uint32_t mask = O_ACCMODE | O_EXCL; // an exclusive open changes no file that exists
        check(seccomp_rule_add(filter, SCMP_ACT_NOTIFY, SCMP_SYS(open), 1,
                               SCMP_A1(SCMP_CMP_MASKED_EQ, mask, access)));
        check(seccomp_rule_add(filter, SCMP_ACT_NOTIFY, SCMP_SYS(openat), 1,
                               SCMP_A2(SCMP_CMP_MASKED_EQ, mask, access)));
    }
    return filter;
}

static void add_opens(scmp_filter_ctx filter, uint32_t action, uint32_t mask, uint32_t flags)
{
    add_masked(filter, action, SCMP_SYS(open), 1, mask, flags);
    add_masked(filter, action, SCMP_SYS(openat), 2, mask, flags);
}

static void fence_files(scmp_filter_ctx filter)
{
    // The requests of file systems: the common ones, and those of XFS, btrfs, F2FS, bcachefs, ZFS and FAT.
    static const uint32_t request_types[] = {'f', 'v', 'X', 0x94, 0xf5, 0xbc, 0x83, 'r'};
    add_calls(filter, SCMP_ACT_NOTIFY,
              "chmod fchmod fchmodat chown lchown fchown fchownat utime utimes futimesat utimensat setxattr "
              "lsetxattr fsetxattr removexattr lremovexattr fremovexattr link linkat");
    for (size_t i = 0; i < sizeof request_types / sizeof *request_types; i++)
        add_masked(filter, SCMP_ACT_NOTIFY, SCMP_SYS(ioctl), 1, 0xff00, request_types[i] << 8);
    // What may be a file of /proc, or a terminal.
    add_opens(filter, SCMP_ACT_NOTIFY, O_ACCMODE | O_DIRECTORY | O_PATH | O_TRUNC, O_RDONLY);
    add_opens(filter, SCMP_ACT_NOTIFY, O_ACCMODE | O_NOCTTY | O_CREAT, O_RDWR | O_NOCTTY);
    add_when(filter, SCMP_ACT_NOTIFY, SCMP_SYS(ioctl), 1, TIOCGPTPEER);
}

static void fence_sockets(scmp_filter_ctx filter)
{
    // These would share a port with the host, let the host connect, or send somewhere else or later than was
    // checked.
    static const uint32_t ignored[][2] = {{SOL_SOCKET, SO_REUSEPORT}, {IPPROTO_IP, IP_MINTTL},
                                          {IPPROTO_IP, IP_OPTIONS},   {IPPROTO_IPV6, IPV6_MINHOPCOUNT},
                                          {IPPROTO_IPV6, IPV6_RTHDR}, {IPPROTO_TCP, TCP_FASTOPEN_CONNECT}};
    uint32_t unsupported = SCMP_ACT_ERRNO(EOPNOTSUPP);
    add_calls(filter, SCMP_ACT_NOTIFY, "socket listen connect");
    for (size_t i = 0; i < sizeof ignored / sizeof *ignored; i++)
        check(seccomp_rule_add(filter, SCMP_ACT_ERRNO(0), SCMP_SYS(setsockopt), 2,
                               SCMP_A1(SCMP_CMP_MASKED_EQ, ~0U, ignored[i][0]),
                               SCMP_A2(SCMP_CMP_MASKED_EQ, ~0U, ignored[i][1])));
    add_masked(filter, unsupported, SCMP_SYS(sendto), 3, MSG_FASTOPEN, MSG_FASTOPEN);
    add_masked(filter, unsupported, SCMP_SYS(sendmsg), 2, MSG_FASTOPEN, MSG_FASTOPEN);
    add_masked(filter, unsupported, SCMP_SYS(sendmmsg), 3, MSG_FASTOPEN, MSG_FASTOPEN);
    // Of a pair for datagrams, which SOCK_RAW also gives, either end can send to any socket.
    add_masked(filter, SCMP_ACT_ERRNO(EACCES), SCMP_SYS(socketpair), 1, SOCK_DGRAM, SOCK_DGRAM);
    check(seccomp_rule_add(filter, SCMP_ACT_ERRNO(EACCES), SCMP_SYS(socketpair), 1,
                           SCMP_A0(SCMP_CMP_NE, AF_UNIX)));
}

// What a command needs on top of its own filter where there are no namespaces: see launcher/run/fence.
static scmp_filter_ctx fence_filter(void)
{
    enum { FIRST_UNKNOWN_CALL = 451, LAST_UNKNOWN_CALL = 511 };
    static const int with_target[] = {SCMP_SYS(prlimit64), SCMP_SYS(sched_setaffinity),
                                      SCMP_SYS(sched_setattr), SCMP_SYS(sched_setparam),
                                      SCMP_SYS(sched_setscheduler)};
    scmp_filter_ctx filter = seccomp_init(SCMP_ACT_ALLOW);
    check(seccomp_attr_set(filter, SCMP_FLTATR_ACT_BADARCH, SCMP_ACT_KILL_PROCESS));
    fence_files(filter);
    fence_sockets(filter);
    add_calls(filter, SCMP_ACT_NOTIFY, "setsid setpgid setpriority ioprio_set");
    for (size_t i = 0; i < sizeof with_target / sizeof *with_target; i++)
        check(seccomp_rule_add(filter, SCMP_ACT_NOTIFY, with_target[i], 1, SCMP_A0(SCMP_CMP_NE, 0)));
    add_calls(
        filter, SCMP_ACT_ERRNO(ENOSYS),
        "shmget shmat shmctl msgget msgsnd msgrcv msgctl semget semop semtimedop semctl mq_open mq_unlink");
    // Newer calls change modes and attributes too, and so may those to come.
    for (int call = FIRST_UNKNOWN_CALL; call <= LAST_UNKNOWN_CALL; call++)
        check(seccomp_rule_add(filter, SCMP_ACT_ERRNO(ENOSYS), call, 0));
    add_when(filter, SCMP_ACT_ERRNO(FENCE_ANSWER), SCMP_SYS(prctl), 0, FENCE_QUESTION);
    return filter;
}

// For a Landlock that does not judge signals, and perhaps not truncation either.
static scmp_filter_ctx fence_and_signals_filter(void)
{
    uint32_t refuse = SCMP_ACT_ERRNO(EPERM);
    scmp_filter_ctx filter = fence_filter();
    add_calls(filter, SCMP_ACT_NOTIFY, "kill tkill tgkill rt_sigqueueinfo rt_tgsigqueueinfo truncate");
    add_calls(filter, SCMP_ACT_ERRNO(ENOSYS), "pidfd_send_signal openat2");
    add_when(filter, SCMP_ACT_NOTIFY, SCMP_SYS(fcntl), 1, F_SETOWN);
    add_when(filter, refuse, SCMP_SYS(fcntl), 1, F_SETOWN_EX);
    add_when(filter, refuse, SCMP_SYS(ioctl), 1, FIOSETOWN);
    add_when(filter, refuse, SCMP_SYS(ioctl), 1, SIOCSPGRP);
    add_opens(filter, SCMP_ACT_ERRNO(EACCES), O_ACCMODE | O_TRUNC, O_RDONLY | O_TRUNC);
    add_opens(filter, SCMP_ACT_ERRNO(EACCES), O_ACCMODE | O_TRUNC, O_ACCMODE | O_TRUNC);
    return filter;
}

int main(void)
{
    check(seccomp_api_set(5)); // the filters are for the user's kernel, not for the one that builds them
    puts("#include \"common/os/linux/seccomp.h\"");
    for (size_t i = 0; i < sizeof roles / sizeof *roles; i++)
        print(roles[i].name, role_filter(roles[i].name, roles[i].calls));
    print("command", command_filter());
    print("inherited_view", inherited_view_filter());
    print("renames", rename_filter());
    print("writes", write_filter());
    print("fence", fence_filter());
    print("fence_and_signals", fence_and_signals_filter());
    return fflush(stdout) != 0;
}
