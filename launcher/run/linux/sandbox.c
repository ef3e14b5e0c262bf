#include "launcher/run/sandbox.h"

#include "common/base/text.h"
#include "common/os/linux/native.h"
#include "common/os/linux/spaces.h"
#include "common/wire/serve.h"
#include "launcher/run/linux/cgroup.h"
#include "launcher/run/linux/namespaces.h"
#include "launcher/run/linux/restrict.h"
#include "launcher/run/linux/streams.h"
#include "launcher/run/linux/terminal.h"

#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <signal.h>
#include <sys/file.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/wait.h>

enum { TIMED_OUT = 124, ENDED_BY_US = 125, BY_SIGNAL = 128 };
#define GRACE (2 * SB_SECOND)
#define TIME_TO_SAVE (10 * SB_SECOND)
#define NEVER INT64_MAX

struct sandbox {
    pid_t init;
    os_handle init_handle;
    sb_channel channel;
    command_streams streams;
    sb_cgroup group;
    bool is_root;
    bool fenced; // there are no namespaces, and the child is the keeper of init
    long landlock_abi;
    int64_t deadline;
    uint64_t cancel_signal;
    os_handle mounts; // the host's list of them, opened before init took its copy
    os_dir vouched;
    os_handle alarm[2]; // a pipe that ends when the drafter no longer vouches for the run
    bool alarmed;
    bool asked_for_memory_draft;
    bool has_memory_draft; // known only from init's result
};

static SB_RESULT fork_init(sb_sandbox *self, sb_arena *arena)
{
    self->group = cgroup_create(arena);
    if (self->group.dir != OS_NONE &&
        namespaces_fork_into(!self->fenced, self->group.dir, &self->init, &self->init_handle))
        return SB_OK;
    cgroup_remove(&self->group);
    return namespaces_fork(!self->fenced, &self->init, &self->init_handle);
}

static SB_RESULT start_init(sb_sandbox *self, init_order *order)
{
    sb_error unusable = spaces_check_use();
    order->no_namespaces = unusable ? namespaces_refused(unusable) : fork_init(self, &order->site->arena);
    self->fenced = order->no_namespaces;
    return self->fenced ? fork_init(self, &order->site->arena) : SB_OK;
}

sb_error sandbox_begin(sb_site *site, const sandbox_start *start, sb_sandbox **sandbox)
{
    sb_sandbox *self = SB_NEW(&site->arena, sb_sandbox, 1);
    init_order order = {.site = site,
                        .user = geteuid(),
                        .group = getegid(),
                        .caller_umask = start->caller_umask,
                        .bridge_clients = start->bridge_clients};
    // Init mounts it, but must inherit no handle to it.
    os_dir drafts;
    SB_TRY(site_area(site, AREA_DRAFTS, &drafts));
    os_close(&drafts);

    int ends[2];
    LINUX_TRY(socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends), "create", "a socket pair");
    self->channel = channel_open("the sandbox's init", ends[0], ends[0]);
    order.launcher = ends[1];
    SB_TRY(streams_create(&self->streams, start->framed, &order));
    self->mounts = start->framed ? open("/proc/self/mountinfo", O_RDONLY | O_CLOEXEC) : OS_NONE;
    SB_TRY(start_init(self, &order));
    if (self->init == 0) {
        os_close(&self->mounts);
        cgroup_close(&self->group);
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

os_grant sandbox_grant(const sb_sandbox *sandbox)
{
    return (os_grant){sandbox->group.place.parent, .prune_only = true};
}

static SB_RESULT send_plan(sb_sandbox *sandbox, const sb_view_plan *plan)
{
    // Init's own limits must not come first: its figure for memory is an estimate, and nobody hears of
    // a fork that its resource limit refuses.
    sb_view_plan for_init = *plan;
    if (cgroup_limits_memory(&sandbox->group))
        for_init.memory_bytes = INT64_MAX;
    if (cgroup_limits_processes(&sandbox->group))
        for_init.processes++;
    sandbox->asked_for_memory_draft = memory_draft_suits(plan);
    if (!sandbox->asked_for_memory_draft)
        for_init.draft_bytes = 0;
    return channel_request(&sandbox->channel, SB_MESSAGE(&for_init));
}

sb_error sandbox_aim(sb_sandbox *sandbox, const sb_view_plan *plan)
{
    struct pollfd news[] = {{(int)sandbox->mounts, POLLPRI, 0}, {(int)sandbox->init_handle, POLLIN, 0}};
    if (poll(news, SB_COUNT(news), 0) != 0)
        return error_new(SB_STALE_VIEW,
                         "the mounts have changed, or init has died, since the view was built");
    return send_plan(sandbox, plan);
}

static void *await_alarm(void *argument)
{
    sb_sandbox *sandbox = argument;
    flock(sandbox->vouched, LOCK_SH);
    close(sandbox->alarm[1]);
    return NULL;
}

sb_error sandbox_furnish(sb_sandbox *sandbox, const sb_view_plan *plan, const os_handle streams[3],
                         os_dir vouched)
{
    SB_TRY(send_plan(sandbox, plan));
    sandbox->vouched = vouched;
    SB_TRY(os_pipe(&sandbox->alarm[0], &sandbox->alarm[1]));
    SB_TRY(os_start_thread(await_alarm, sandbox));
    sandbox->streams.output.excerpt.limit = sandbox->streams.errors.excerpt.limit = plan->output_bytes;
    return streams_start(&sandbox->streams, streams, plan->pty);
}

// The kernel reports init's death only once its whole namespace is empty. A keeper sees to the same.
static void end_init(sb_sandbox *sandbox)
{
    if (sandbox->init_handle == OS_NONE)
        return;
    syscall(SYS_pidfd_send_signal, sandbox->init_handle, sandbox->fenced ? SIGTERM : SIGKILL, NULL, 0);
    channel_close(&sandbox->channel); // init ends the run on this too
    TEMP_FAILURE_RETRY(waitpid(sandbox->init, NULL, 0));
    os_close(&sandbox->init_handle);
}

void sandbox_end(sb_sandbox *sandbox)
{
    end_init(sandbox);
    cgroup_remove(&sandbox->group);
}

// The first cancel passes its signal on, and gives the command a moment. The second does not wait.
static SB_RESULT obey(sb_sandbox *sandbox, sb_channel *host)
{
    SB_SCOPED_ARENA arena = {0};
    sb_message message;
    SB_TRY(channel_receive(host, &arena, SB_ALLOWED(cancel_run_schema, resize_run_schema), &message));
    if (message.schema == resize_run_schema()) {
        const sb_resize_run *size = message.body;
        terminal_resize(sandbox->streams.terminal, size->rows, size->columns);
        return SB_OK;
    }
    const sb_cancel_run *cancel = message.body;
    sandbox->deadline = SB_MIN(sandbox->deadline, os_elapsed() + (sandbox->cancel_signal ? 0 : GRACE));
    sandbox->cancel_signal = cancel->signal ? cancel->signal : SIGTERM;
    return channel_request(&sandbox->channel, SB_MESSAGE(&(sb_cancel_run){sandbox->cancel_signal}));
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

static bool is_denied(const sb_run_result *result)
{
    return result->denial.code && *result->denial.code;
}

static void note_loss(const sb_sandbox *sandbox, sb_arena *arena, sb_run_result *result)
{
    if (sandbox->asked_for_memory_draft)
        SB_PUSH(arena, &result->notes, "any changes that the run still held in memory are lost");
}

// When memory runs out the kernel kills the whole group, so init may not live to report it.
static SB_RESULT hear_result(sb_sandbox *sandbox, sb_arena *arena, const sb_view_plan *plan,
                             sb_run_result *result)
{
    sb_error error = channel_expect(&sandbox->channel, arena, run_result_schema, result);
    sandbox->has_memory_draft = !error && texts_include(result->isolation.hard_limits, "draftBytes");
    if (!cgroup_was_killed(&sandbox->group))
        return error;
    end_init(sandbox);
    *result = (sb_run_result){.exit_code = BY_SIGNAL + SIGKILL,
                              .signal = SIGKILL,
                              .denial = cgroup_memory_denial(&sandbox->group, arena, plan)};
    result->stopped = is_denied(result);
    if (!result->stopped)
        result->problem = "the run was killed: the system ran out of memory";
    note_loss(sandbox, arena, result);
    return SB_OK;
}

// A draft in memory would die with init, so init gets to end the command and save it.
static void stop(sb_sandbox *sandbox, sb_arena *arena, const sb_view_plan *plan, sb_run_result *result)
{
    sb_run_result last = {0};
    int ready = -1;
    bool heard = sandbox->asked_for_memory_draft &&
                 !channel_request(&sandbox->channel, SB_MESSAGE(&(sb_cancel_run){SIGKILL})) &&
                 !os_wait_readable(&sandbox->channel.input, 1, TIME_TO_SAVE / SB_MILLISECOND, &ready) &&
                 ready == 0 && !hear_result(sandbox, arena, plan, &last);
    end_init(sandbox);
    *result = (sb_run_result){.exit_code = sandbox->alarmed ? ENDED_BY_US : TIMED_OUT,
                              .signal = SIGKILL,
                              .timed_out = !sandbox->cancel_signal && !sandbox->alarmed,
                              .stopped = last.stopped,
                              .notes = last.notes,
                              .denial = last.denial};
    if (!heard)
        note_loss(sandbox, arena, result);
}

static SB_RESULT supervise(sb_sandbox *sandbox, sb_arena *arena, const sb_view_plan *plan, sb_channel *host,
                           sb_run_result *result)
{
    bool in_time;
    SB_TRY(attend(sandbox, host, sandbox->channel.input, &in_time));
    if (in_time)
        SB_TRY(hear_result(sandbox, arena, plan, result));
    else
        stop(sandbox, arena, plan, result);
    if (result->stopped)
        result->exit_code = ENDED_BY_US;
    else if (cgroup_limits_processes(
                 &sandbox->group)) // a command may well cope with a refused fork, so it keeps its exit code
        result->denial = cgroup_process_denial(&sandbox->group, arena, plan);
    result->stopped = result->signal && result->exit_code == ENDED_BY_US;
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

static void list_limit(sb_arena *arena, sb_isolation *isolation, const char *name, bool is_hard)
{
    sb_texts *kind = is_hard ? &isolation->hard_limits : &isolation->best_effort_limits;
    SB_PUSH(arena, kind, name);
}

static sb_isolation describe(const sb_sandbox *sandbox, sb_arena *arena, const sb_view_plan *plan)
{
    sb_isolation isolation = {.view = *plan->copy ? "copy" : "overlay",
                              .namespaces = sandbox->fenced ? (sb_texts){0} : namespaces_names(),
                              .landlock_abi = (uint64_t)sandbox->landlock_abi,
                              .seccomp = true,
                              .network = plan->network.has_proxy ? "allowlist" : "none"};
    if (plan->timeout_ms)
        SB_PUSH(arena, &isolation.hard_limits, "timeoutMs");
    if (plan->output_bytes)
        SB_PUSH(arena, &isolation.hard_limits, "outputBytes");
    list_limit(arena, &isolation, "memoryBytes", cgroup_limits_memory(&sandbox->group));
    list_limit(arena, &isolation, "draftEntries", false);
    list_limit(arena, &isolation, "draftBytes", sandbox->has_memory_draft);
    list_limit(arena, &isolation, "fileBytes", false);
    // The kernel exempts root from the resource limit, which without a user namespace counts the host's too.
    list_limit(arena, &isolation, "processes",
               (!sandbox->is_root && !sandbox->fenced) || cgroup_limits_processes(&sandbox->group));
    return isolation;
}

static SB_RESULT start_command(sb_sandbox *sandbox, const sb_view_plan *plan)
{
    SB_TRY(cgroup_set_limits(&sandbox->group, plan));
    sb_error error = channel_request(&sandbox->channel, SB_MESSAGE(&(sb_done){}));
    // A limit too low even for init is reported like any other.
    return error && cgroup_was_killed(&sandbox->group) ? SB_OK : error;
}

sb_error sandbox_run(sb_sandbox *sandbox, sb_arena *arena, const sb_view_plan *plan, sb_channel *host,
                     sb_run_result *result)
{
    sandbox->deadline = plan->timeout_ms ? os_elapsed() + (int64_t)plan->timeout_ms * SB_MILLISECOND : NEVER;
    sb_error error = start_command(sandbox, plan);
    if (!error)
        error = supervise(sandbox, arena, plan, host, result);
    if (error)
        sandbox_end(sandbox);
    result->isolation = describe(sandbox, arena, plan);
    return error;
}
