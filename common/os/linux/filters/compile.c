// A build tool: prints every seccomp filter as C, so that no start-up pays for compiling one.
#include <errno.h>
#include <fcntl.h>
#include <linux/filter.h>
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
     "sync_file_range fgetxattr "
     "copy_file_range sendfile symlinkat flistxattr fsetxattr fremovexattr fchown"},
    {"launcher", EVERY_ROLE THREADS "openat2 flock recvmsg wait4 pidfd_send_signal pipe2 splice tee lseek"},
    {"fsreader", EVERY_ROLE READING WATCHING},
    {"fswriter", EVERY_ROLE READING WRITING THREADS MODES
     "sync_file_range copy_file_range sendfile linkat symlinkat fchown "
     "fgetxattr flistxattr fsetxattr fremovexattr"},
    {"journald", EVERY_ROLE READING WRITING},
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

// The kernel reads only the low half of these arguments.
static void add_when(scmp_filter_ctx filter, uint32_t action, int call, unsigned argument, uint32_t value)
{
    check(seccomp_rule_add(filter, action, call, 1, SCMP_CMP(argument, SCMP_CMP_MASKED_EQ, ~0U, value)));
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
        check(seccomp_rule_add(filter, SCMP_ACT_ERRNO(ENOTTY), SCMP_SYS(ioctl), 1,
                               SCMP_A1(SCMP_CMP_MASKED_EQ, REQUEST_WITHOUT_SIZE, swaps[i])));
    // Init has the command's uid. Left without descriptors, it could no longer measure the run.
    add_when(filter, refuse, SCMP_SYS(prlimit64), 0, 1);
    refuse_other_sockets(filter);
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

int main(void)
{
    check(seccomp_api_set(5)); // the filters are for the user's kernel, not for the one that builds them
    puts("#include \"common/os/linux/seccomp.h\"");
    for (size_t i = 0; i < sizeof roles / sizeof *roles; i++)
        print(roles[i].name, role_filter(roles[i].name, roles[i].calls));
    print("command", command_filter());
    print("renames", rename_filter());
    print("writes", write_filter());
    return fflush(stdout) != 0;
}
