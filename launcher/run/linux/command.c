#include "launcher/run/linux/command.h"

#include "common/os/linux/native.h"
#include "launcher/run/fence/linux/broker.h"
#include "launcher/run/fence/linux/family.h"
#include "launcher/run/linux/intercept.h"
#include "launcher/run/linux/start.h"
#include "launcher/run/linux/usage.h"

#include <signal.h>
#include <string.h>
#include <sys/signalfd.h>
#include <sys/wait.h>

enum { BY_SIGNAL = 128 };

#define POLL_PERIOD (50 * SB_MILLISECOND)

// Orphans end up here too.
static bool reaped(os_handle deaths, pid_t command, int *status)
{
    struct signalfd_siginfo info;
    while (read(deaths, &info, sizeof info) > 0) {
    }
    for (pid_t child; (child = waitpid(-1, status, WNOHANG | __WALL)) > 0;)
        if (child == command)
            return true;
    return false;
}

static SB_RESULT pass_signal_on(sb_channel *launcher, pid_t command)
{
    SB_SCOPED_ARENA arena = {0};
    sb_message message;
    SB_TRY(channel_receive(launcher, &arena, SB_ALLOWED(cancel_run_schema), &message));
    int number = (int)((const sb_cancel_run *)message.body)->signal;
    kill(number == SIGKILL && getpid() == 1 ? -1 : -command, number);
    return SB_OK;
}

typedef struct {
    const start_order *order;
    pid_t command;
    os_handle deaths;
    sb_channel *launcher;
    init_bridge *bridge;
    const run_doors *doors;
    memory_draft *draft;
    int status;
    uint64_t most_threads;
} supervision;

enum { CALL, BRIDGE, DEATH, LAUNCHER, EGRESS };

static int look_past_calls(const os_handle *streams)
{
    int other = -1;
    sb_ignore(os_wait_readable(streams + DEATH, 3, 0, &other));
    return other < 0 ? CALL : DEATH + other;
}

// Polling takes at most a fiftieth of a core.
static SB_RESULT await(supervision *self, sb_arena *arena, sb_denial *denial)
{
    init_bridge *bridge = self->bridge;
    os_handle streams[] = {self->order->listener, bridge ? bridge->events : OS_NONE, self->deaths,
                           self->launcher->input, self->doors->requests};
    const sb_fence *fence = self->order->fence;
    unsigned bridge_turns = 0, call_turns = 0;
    for (int64_t poll_at = os_elapsed() + POLL_PERIOD; !denial->code;) {
        int64_t due = bridge ? SB_MIN(poll_at, bridge->due) : poll_at;
        int ready = LAUNCHER, timeout = (int)(SB_MAX(due - os_elapsed(), 0) / SB_MILLISECOND) + 1;
        if (!channel_has_unread(self->launcher))
            SB_TRY(os_wait_readable(streams, SB_COUNT(streams), timeout, &ready));
        // Processes that never stop calling must not hide the command's end.
        if (ready == CALL && ++call_turns % 64 == 0)
            ready = look_past_calls(streams);
        if (ready == DEATH && reaped(self->deaths, self->command, &self->status))
            break;
        // Each gets its turn, however busy the other is.
        if (bridge && ready == BRIDGE && streams[CALL] != OS_NONE && ++bridge_turns % 8 == 0)
            SB_TRY(os_wait_readable(streams, 1, 0, &ready));
        if (ready == CALL &&
            !(fence ? broker_serve(streams[CALL], fence->own) : intercept_serve(streams[CALL])))
            streams[CALL] = OS_NONE;
        if (ready == EGRESS && !doors_serve(self->doors))
            streams[EGRESS] = OS_NONE;
        if (ready == LAUNCHER)
            SB_TRY(pass_signal_on(self->launcher, self->command));
        int64_t now = os_elapsed();
        if (bridge && (ready == BRIDGE || ready < 0 || now >= bridge->due))
            *denial = bridge_serve(bridge);
        if (now >= poll_at && !denial->code) {
            errors_release();
            *denial = usage_check(arena, self->order->plan, fence, &self->most_threads);
            poll_at = now + SB_MAX(POLL_PERIOD, (os_elapsed() - now) * 50);
            if (!denial->code && self->draft)
                *denial = memory_draft_check(self->draft, arena, self->order->plan);
        }
    }
    return SB_OK;
}

// As process 1 of our own namespace, -1 is exactly the command's descendants.
static void end_the_rest(void)
{
    if (getpid() == 1)
        kill(-1, SIGKILL);
    while (waitpid(-1, NULL, __WALL) >= 0 || errno == EINTR) {
    }
}

sb_error command_run(sb_arena *arena, const sb_view_plan *plan, os_handle streams[3], sb_channel *launcher,
                     init_bridge *bridge, const run_doors *doors, const sb_fence *fence, memory_draft *draft,
                     sb_run_result *result)
{
    sigset_t children;
    sigemptyset(&children);
    sigaddset(&children, SIGCHLD);
    (void)signal(SIGCHLD, SIG_DFL);
    sigprocmask(SIG_BLOCK, &children, NULL);
    OS_SCOPED os_handle deaths = OS_NONE;
    SB_TRY(linux_opened(signalfd(-1, &children, SFD_NONBLOCK | SFD_CLOEXEC), "a stream of signals", &deaths));

    start_order order = {plan, streams, fence, OS_NONE, 0};
    supervision watched = {&order, 0, deaths, launcher, bridge, doors, draft};
    SB_TRY(start_command(arena, &order, &watched.command));
    // A reader sees the end of a pipe when the command closes it. A terminal has to stay open.
    for (int i = plan->pty ? 1 : 0; i < 3; i++)
        os_close(&streams[i]);
    sb_error error = await(&watched, arena, &result->denial);
    sb_denial hint = !fence && watched.status && !result->denial.code
                         ? usage_blame_processes(arena, plan, watched.most_threads)
                         : (sb_denial){0};
    if (fence)
        family_end();
    else
        end_the_rest();
    if (bridge && !error && !result->denial.code)
        result->denial = bridge_end(bridge);
    result->stopped = result->denial.code;
    if (!result->stopped)
        result->denial = hint;
    int status = result->stopped ? SIGKILL : watched.status;

    result->signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
    result->exit_code = result->signal ? BY_SIGNAL + result->signal : (uint64_t)WEXITSTATUS(status);
    if (order.failure)
        result->problem =
            arena_format(arena, "%.1024s: %s", plan->argv.items[0],
                         order.failure == ENOENT ? "command not found" : strerror(order.failure));
    return error;
}
