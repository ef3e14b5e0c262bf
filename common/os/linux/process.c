#include "common/os/process.h"

#include "common/os/linux/native.h"
#include "common/os/stream.h"

#include <fcntl.h>
#include <limits.h>
#include <pwd.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/signalfd.h>
#include <sys/wait.h>

enum { STREAMS_MAX = 12, CANNOT_EXECUTE = 127 };

typedef struct {
    os_file program;
    const char *const *argv;
    const os_handle *streams;
    int count;
} spawn_order;

// Runs in the child, on the parent's memory. Every source moves out of the way first, since one
// stream's number may be another's destination.
static int start_program(void *argument)
{
    const spawn_order *order = argument;
    int moved[STREAMS_MAX], program = fcntl(order->program, F_DUPFD_CLOEXEC, STREAMS_MAX);
    for (int i = 0; i < order->count; i++)
        moved[i] = order->streams[i] == OS_NONE ? -1 : fcntl(order->streams[i], F_DUPFD_CLOEXEC, STREAMS_MAX);
    close_range(0, ~0U, CLOSE_RANGE_CLOEXEC);
    for (int i = 0; i < order->count; i++)
        if (order->streams[i] != OS_NONE && dup2(moved[i], i) < 0)
            return CANNOT_EXECUTE;
    fexecve(program, (char *const *)order->argv, (char *const[]){NULL});
    return CANNOT_EXECUTE;
}

sb_error os_spawn(os_file program, const char *const *argv, const os_handle *streams, size_t count,
                  os_process *process)
{
    _Alignas(16) char stack[16 * 1024];
    spawn_order order = {program, argv, streams, (int)SB_MIN(count, STREAMS_MAX)};
    *process = clone(start_program, stack + sizeof stack, CLONE_VM | CLONE_VFORK | SIGCHLD, &order);
    LINUX_TRY(*process, "start", argv[0]);
    return SB_OK;
}

const char *os_reap(sb_arena *arena, os_process process)
{
    int status;
    if (TEMP_FAILURE_RETRY(waitpid((pid_t)process, &status, 0)) < 0)
        return "ended";
    if (WIFSIGNALED(status))
        return arena_format(arena, "was killed by signal %d", WTERMSIG(status));
    if (WEXITSTATUS(status) == CANNOT_EXECUTE)
        return "could not be executed";
    return arena_format(arena, "exited with code %d", WEXITSTATUS(status));
}

sb_error os_become(os_file program, const char *const *argv)
{
    fexecve(program, (char *const *)argv, environ);
    return linux_error("start", argv[0]);
}

void os_prepare_host(void)
{
    for (int number = 0; number < 3; number++)
        if (fcntl(number, F_GETFD) < 0 && open("/dev/null", O_RDWR) != number)
            abort();
    (void)signal(SIGPIPE, SIG_IGN);
    (void)signal(SIGCHLD, SIG_DFL);
}

sb_error os_own_path(sb_arena *arena, const char **path)
{
    char target[PATH_MAX];
    ssize_t size = readlink("/proc/self/exe", target, sizeof target);
    LINUX_TRY(size, "read", "/proc/self/exe");
    *path = arena_copy(arena, target, (size_t)size);
    return SB_OK;
}

sb_error os_current_dir(sb_arena *arena, const char **path)
{
    char current[PATH_MAX];
    if (!getcwd(current, sizeof current))
        return linux_error("find", "the current directory");
    *path = arena_text(arena, current);
    return SB_OK;
}

const char *os_variable(const char *name)
{
    const char *value = getenv(name);
    return value && *value ? value : NULL;
}

sb_texts os_environment(sb_arena *arena)
{
    sb_texts variables = {0};
    for (char **each = environ; *each; each++)
        SB_PUSH(arena, &variables, *each);
    return variables;
}

// getpwuid would load shared libraries, which a static program cannot rely on.
const char *os_account_home(sb_arena *arena)
{
    FILE *accounts = fopen("/etc/passwd", "re");
    if (!accounts)
        return NULL;
    const char *home = NULL;
    uid_t own = getuid();
    for (const struct passwd *account; !home && (account = fgetpwent(accounts));)
        if (account->pw_uid == own && *account->pw_dir == '/')
            home = arena_text(arena, account->pw_dir);
    (void)fclose(accounts);
    return home;
}

static sigset_t watched_signals(void)
{
    static const int numbers[] = {SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGWINCH};
    sigset_t set;
    sigemptyset(&set);
    for (size_t i = 0; i < SB_COUNT(numbers); i++) {
        // What the caller ignores, as nohup does, stays ignored.
        struct sigaction action;
        if (sigaction(numbers[i], NULL, &action) == 0 && action.sa_handler != SIG_IGN)
            sigaddset(&set, numbers[i]);
    }
    return set;
}

sb_error os_watch_events(os_handle *events)
{
    sigset_t set = watched_signals();
    SB_TRY(linux_opened(signalfd(-1, &set, SFD_CLOEXEC), "a stream of signals", events));
    sigprocmask(SIG_BLOCK, &set, NULL);
    return SB_OK;
}

sb_error os_next_event(os_handle events, int *event)
{
    struct signalfd_siginfo info;
    size_t got;
    SB_TRY(os_receive(events, &info, sizeof info, &got));
    *event = info.ssi_signo == SIGWINCH ? OS_EVENT_RESIZE : (int)info.ssi_signo;
    return SB_OK;
}

void os_defer_signals(void)
{
    sigset_t set = watched_signals();
    sigprocmask(SIG_BLOCK, &set, NULL);
}
