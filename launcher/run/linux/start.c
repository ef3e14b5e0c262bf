#include "launcher/run/linux/start.h"

#include "common/os/linux/native.h"
#include "launcher/run/linux/intercept.h"

#include <linux/futex.h>
#include <sched.h>
#include <signal.h>
#include <stdatomic.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>

enum { CANNOT_EXECUTE = 126, NOT_FOUND = 127, SHARED = CLONE_VM | CLONE_FILES | SIGCHLD };

// execvp copies argv to its stack for a script, and the kernel takes at most 6 MiB of it.
#define STACK_SIZE (7 * SB_MIB)

// The kernel sets it to GONE when the process executes or dies.
enum { GONE, STARTING, WAITING, ORDERED };

static struct {
    atomic_int stage;
    pid_t process;
    start_order early;
    start_order *order;
} ahead;

static bool get_ready(start_order *order)
{
    sigset_t none;
    sigemptyset(&none);
    for (int number = 1; number < NSIG; number++)
        (void)signal(number, SIG_DFL);
    sigprocmask(SIG_SETMASK, &none, NULL);
    // A session of its own cuts it off from the caller's terminal.
    bool ready = setsid() >= 0;
    // It shares init's descriptors just long enough to leave this one there.
    order->listener = order->fence ? fence_enter(order->fence) : intercept_begin(order->plan->foreign_files);
    return ready && (!order->fence || order->listener != OS_NONE);
}

static int execute(start_order *order, bool ready)
{
    if (ready && unshare(CLONE_FILES | CLONE_FS) == 0 && dup2(order->streams[0], 0) == 0 &&
        dup2(order->streams[1], 1) == 1 && dup2(order->streams[2], 2) == 2 && close_range(3, ~0U, 0) == 0 &&
        (!order->plan->pty || ioctl(0, TIOCSCTTY, 0) == 0))
        execvp(order->plan->argv.items[0], (char *const *)order->plan->argv.items);
    order->failure = errno;
    return errno == ENOENT || errno == ENOTDIR ? NOT_FOUND : CANNOT_EXECUTE;
}

static int execute_at_once(void *order)
{
    return execute(order, get_ready(order));
}

static void wait_while(int stage)
{
    while (ahead.stage == stage)
        syscall(SYS_futex, &ahead.stage, FUTEX_WAIT, stage, NULL);
}

// Only one of the two works at a time, since they share even errno.
static bool hand_over(int from, int to)
{
    if (!atomic_compare_exchange_strong(&ahead.stage, &from, to))
        return false;
    syscall(SYS_futex, &ahead.stage, FUTEX_WAKE, 1);
    wait_while(to);
    return true;
}

static int execute_when_ordered(void *early)
{
    return get_ready(early) && hand_over(STARTING, WAITING) ? execute(ahead.order, true) : CANNOT_EXECUTE;
}

static void *new_stack(sb_arena *arena)
{
    return (char *)arena_alloc(arena, STACK_SIZE) + STACK_SIZE;
}

void start_ahead(sb_arena *arena, const sb_view_plan *plan)
{
    ahead.stage = STARTING;
    ahead.early = (start_order){plan};
    // It gets its directory and umask by sharing init's.
    ahead.process = clone(execute_when_ordered, new_stack(arena), SHARED | CLONE_FS | CLONE_CHILD_CLEARTID,
                          &ahead.early, NULL, NULL, &ahead.stage);
    if (ahead.process > 0)
        wait_while(STARTING);
}

sb_error start_command(sb_arena *arena, start_order *order, pid_t *command)
{
    static char *no_variables[] = {NULL};
    // Decoded lists end in NULL. execvp takes PATH from here.
    environ = order->plan->environment.count ? (char **)order->plan->environment.items : no_variables;
    ahead.order = order;
    if (hand_over(WAITING, ORDERED)) {
        order->listener = ahead.early.listener;
        *command = ahead.process;
        return SB_OK;
    }
    *command = clone(execute_at_once, new_stack(arena), SHARED | CLONE_VFORK, order);
    LINUX_TRY(*command, "start", "the command");
    errno = order->failure;
    if (order->fence && order->listener == OS_NONE)
        return fence_refused(order->fence, linux_error("supervise", "the command's system calls"));
    return SB_OK;
}
