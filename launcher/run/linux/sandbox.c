#include "launcher/run/sandbox.h"

#include "common/os/linux/native.h"
#include "common/wire/serve.h"
#include "launcher/run/linux/namespaces.h"
#include "launcher/run/linux/restrict.h"
#include "launcher/run/linux/streams.h"
#include "launcher/run/linux/terminal.h"

#include <limits.h>
#include <signal.h>
#include <sys/file.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/wait.h>

enum { TIMED_OUT = 124, ENDED_BY_US = 125, BY_SIGNAL = 128 };
#define GRACE (2 * SB_SECOND)
#define NEVER INT64_MAX

struct sandbox {
    pid_t init;
    os_handle init_handle;
    sb_channel channel;
    command_streams streams;
    bool is_root;
    long landlock_abi;
    int64_t deadline;
    uint64_t cancel_signal;
    os_dir vouched;
    os_handle alarm[2]; // a pipe that ends when the drafter no longer vouches for the run
    bool alarmed;
};

sb_error sandbox_begin(sb_site *site, uint32_t caller_umask, sb_sandbox **sandbox)
{
    sb_sandbox *self = SB_NEW(&site->arena, sb_sandbox, 1);
    init_order order = {.site = site, .user = geteuid(), .group = getegid(), .caller_umask = caller_umask};
    // Init mounts it, but must inherit no handle to it.
    os_dir drafts;
    SB_TRY(site_area(site, AREA_DRAFTS, &drafts));
    os_close(&drafts);

    int ends[2];
    LINUX_TRY(socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends), "create", "a socket pair");
    self->channel = channel_open("the sandbox's init", ends[0], ends[0]);
    order.launcher = ends[1];
    SB_TRY(streams_create(&self->streams, &order));
    SB_TRY(namespaces_fork(&self->init, &self->init_handle));
    if (self->init == 0) {
        channel_close(&self->channel);
        streams_keep_inside(&self->streams);
        _exit(init_main(&order));
    }
    os_close(&order.launcher);
    streams_keep_outside(&self->streams, &order);
    self->is_root = order.user == 0;
    self->landlock_abi = restrict_landlock_abi();
    *sandbox = self;
    return SB_OK;
}

sb_error sandbox_furnish(sb_sandbox *sandbox, const sb_view_plan *plan)
{
    return channel_request(&sandbox->channel, SB_MESSAGE(plan));
}

// The kernel reports init's death only once its whole namespace is empty.
void sandbox_end(sb_sandbox *sandbox)
{
    if (sandbox->init_handle == OS_NONE)
        return;
    syscall(SYS_pidfd_send_signal, sandbox->init_handle, SIGKILL, NULL, 0);
    channel_close(&sandbox->channel); // init ends the run on this too
    TEMP_FAILURE_RETRY(waitpid(sandbox->init, NULL, 0));
    os_close(&sandbox->init_handle);
}

// The first cancel passes its signal on, and gives the command a moment. The second does not wait.
static SB_RESULT obey(sb_sandbox *sandbox, sb_channel *host)
{
    SB_SCOPED_ARENA arena = {0};
    sb_message message;
    SB_TRY(channel_receive(host, &arena, SB_ALLOWED(cancel_run_schema, resize_run_schema), &message));
    const sb_resize_run *size = SB_AS(resize_run, message);
    if (size) {
        terminal_resize(sandbox->streams.terminal, size->rows, size->columns);
        return SB_OK;
    }
    const sb_cancel_run *cancel = message.body;
    sandbox->deadline = SB_MIN(sandbox->deadline, os_elapsed() + (sandbox->cancel_signal ? 0 : GRACE));
    sandbox->cancel_signal = cancel->signal ? cancel->signal : SIGTERM;
    return channel_request(&sandbox->channel, SB_MESSAGE(&(sb_cancel_run){sandbox->cancel_signal}));
}

static void *await_alarm(void *argument)
{
    sb_sandbox *sandbox = argument;
    flock(sandbox->vouched, LOCK_SH);
    close(sandbox->alarm[1]);
    return NULL;
}

// Serves the host until the stream is readable, or until the deadline or the alarm.
static SB_RESULT attend(sb_sandbox *sandbox, sb_channel *host, os_handle stream, bool *in_time)
{
    enum { HOST, ALARM, STREAM };
    for (int ready = HOST; ready != STREAM;) {
        int64_t left = sandbox->deadline - os_elapsed();
        sandbox->alarmed |= ready == ALARM;
        *in_time = left > 0 && ready != ALARM;
        if (!*in_time)
            break;
        int timeout = (int)SB_MIN(left / SB_MILLISECOND + 1, INT_MAX);
        ready = HOST;
        if (!channel_has_unread(host))
            SB_TRY(
                os_wait_readable((os_handle[]){host->input, sandbox->alarm[0], stream}, 3, timeout, &ready));
        if (ready == HOST)
            SB_TRY(obey(sandbox, host));
    }
    return SB_OK;
}

static SB_RESULT supervise(sb_sandbox *sandbox, sb_arena *arena, sb_channel *host, sb_run_result *result)
{
    bool in_time;
    SB_TRY(attend(sandbox, host, sandbox->channel.input, &in_time));
    if (in_time) {
        SB_TRY(channel_expect(&sandbox->channel, arena, run_result_schema, result));
    } else {
        sandbox_end(sandbox);
        *result = (sb_run_result){.exit_code = sandbox->alarmed ? ENDED_BY_US : TIMED_OUT,
                                  .signal = SIGKILL,
                                  .timed_out = !sandbox->cancel_signal && !sandbox->alarmed};
    }
    if (result->denial.code && *result->denial.code)
        result->exit_code = ENDED_BY_US;
    // A command that was told to stop has not succeeded, whatever it says.
    result->cancelled = sandbox->cancel_signal;
    if (result->cancelled && (!in_time || result->exit_code == 0))
        result->exit_code = BY_SIGNAL + sandbox->cancel_signal;

    os_close(&sandbox->alarm[0]);
    streams_stop(&sandbox->streams);
    sandbox->deadline = in_time && !result->cancelled ? NEVER : os_elapsed() + GRACE;
    SB_TRY(attend(sandbox, host, sandbox->streams.finished, &in_time));
    if (in_time) { // else the relays still have them
        result->output = excerpt_finish(&sandbox->streams.output.excerpt);
        result->errors = excerpt_finish(&sandbox->streams.errors.excerpt);
    }
    return SB_OK;
}

static sb_isolation describe(const sb_sandbox *sandbox, sb_arena *arena, const sb_view_plan *plan)
{
    sb_isolation isolation = {.view = "overlay",
                              .namespaces = namespaces_names(),
                              .landlock_abi = (uint64_t)sandbox->landlock_abi,
                              .seccomp = true,
                              .network = "none"};
    if (plan->timeout_ms)
        SB_PUSH(arena, &isolation.hard_limits, "timeoutMs");
    if (plan->output_bytes)
        SB_PUSH(arena, &isolation.hard_limits, "outputBytes");
    static const char *const polled[] = {"memoryBytes", "draftEntries", "draftBytes", "fileBytes"};
    for (size_t i = 0; i < SB_COUNT(polled); i++)
        SB_PUSH(arena, &isolation.best_effort_limits, polled[i]);
    // The kernel exempts root.
    sb_texts *kind = sandbox->is_root ? &isolation.best_effort_limits : &isolation.hard_limits;
    SB_PUSH(arena, kind, "processes");
    return isolation;
}

sb_error sandbox_run(sb_sandbox *sandbox, sb_arena *arena, const sb_view_plan *plan, os_dir vouched,
                     sb_channel *host, sb_run_result *result)
{
    sandbox->vouched = vouched;
    SB_TRY(os_pipe(&sandbox->alarm[0], &sandbox->alarm[1]));
    SB_TRY(relay_start_thread(await_alarm, sandbox));
    sandbox->deadline = plan->timeout_ms ? os_elapsed() + (int64_t)plan->timeout_ms * SB_MILLISECOND : NEVER;
    sandbox->streams.output.excerpt.limit = sandbox->streams.errors.excerpt.limit = plan->output_bytes;
    sb_error error = streams_start(&sandbox->streams, plan->pty);
    if (!error)
        error = channel_request(&sandbox->channel, SB_MESSAGE(&(sb_done){}));
    if (!error)
        error = supervise(sandbox, arena, host, result);
    if (error)
        sandbox_end(sandbox);
    result->isolation = describe(sandbox, arena, plan);
    return error;
}
