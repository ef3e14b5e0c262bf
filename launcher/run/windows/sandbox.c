#include "launcher/run/sandbox.h"

#include "common/os/system.h"
#include "common/paths/policy.h"
#include "launcher/run/windows/ending.h"
#include "launcher/run/windows/launch.h"
#include "launcher/run/windows/parent.h"

// Results use the same numbers on every system.
enum { TIMED_OUT = 124, ENDED_BY_US = 125, BY_SIGNAL = 128, SIGNAL_KILL = 9, SIGNAL_TERMINATE = 15 };
// How often the drafter's lock and the Job's reports are looked at.
enum { TICK_MS = 15 };
#define GRACE (2 * SB_SECOND)
#define NEVER INT64_MAX

struct sandbox {
    const sb_site *site;
    os_handle parent;
    os_dir vouched;
    command_streams streams;
    sb_launch launch;
    int64_t deadline;
    uint64_t cancel_signal;
    bool alarmed;
};

sb_error sandbox_begin(sb_site *site, const sandbox_start *start, sb_sandbox **sandbox)
{
    sb_sandbox *self = SB_NEW(&site->arena, sb_sandbox, 1);
    *self = (sb_sandbox){.site = site, .launch = NO_LAUNCH};
    self->launch.bridge_clients = start->bridge_clients;
    SB_TRY(confinement_check_system());
    SB_TRY(parent_watch(&self->parent));
    *sandbox = self;
    return SB_OK;
}

os_grant sandbox_grant(const sb_sandbox *sandbox)
{
    (void)sandbox;
    return (os_grant){OS_NONE};
}

// A waiting view would hold two drive letters, so nothing is built before the command is known.
sb_error sandbox_furnish(sb_sandbox *sandbox, const sb_view_plan *plan, const os_handle streams[3],
                         os_dir vouched)
{
    (void)plan;
    sandbox->streams = streams_of(streams);
    sandbox->vouched = vouched;
    return SB_OK;
}

sb_error sandbox_aim(sb_sandbox *sandbox, const sb_view_plan *plan)
{
    (void)sandbox, (void)plan;
    return SB_OK;
}

void sandbox_end(sb_sandbox *sandbox)
{
    os_close(&sandbox->parent);
}

static SB_RESULT obey(sb_sandbox *sandbox, sb_channel *host)
{
    SB_SCOPED_ARENA arena = {0};
    sb_message message;
    SB_TRY(channel_receive(host, &arena, SB_ALLOWED(cancel_run_schema, resize_run_schema), &message));
    if (message.schema == resize_run_schema()) {
        const sb_resize_run *size = message.body;
        streams_resize(&sandbox->streams, size->rows, size->columns);
        return SB_OK;
    }
    // There is no signal to pass on, so there is nothing to wait for.
    const sb_cancel_run *cancel = message.body;
    sandbox->cancel_signal = cancel->signal ? cancel->signal : SIGNAL_TERMINATE;
    sandbox->deadline = os_elapsed();
    return SB_OK;
}

// Serves the host for at most one tick.
static SB_RESULT attend(sb_sandbox *sandbox, sb_channel *host, HANDLE awaited, bool *ended)
{
    enum { HOST, AWAITED, PARENT };
    int ready = HOST;
    os_handle watched[] = {host->input, (os_handle)awaited, sandbox->parent};
    if (!channel_has_unread(host))
        SB_TRY(os_wait_readable(watched, SB_COUNT(watched), TICK_MS, &ready));
    *ended = ready == AWAITED;
    if (ready == PARENT)
        return error_new(SB_CLOSED, "the host has gone");
    return ready == HOST ? obey(sandbox, host) : SB_OK;
}

static bool may_go_on(sb_sandbox *sandbox)
{
    sb_launch *launch = &sandbox->launch;
    job_take_reports(&launch->job);
    sandbox->alarmed = !os_is_locked(sandbox->vouched) || launch->job.out_of_memory ||
                       (launch->bridge && bridge_objects(launch->bridge));
    return !sandbox->alarmed && os_elapsed() < sandbox->deadline;
}

static void describe_kill(const sb_sandbox *sandbox, sb_run_result *result)
{
    bool by_us = sandbox->alarmed;
    result->signal = SIGNAL_KILL;
    result->timed_out = !by_us && !sandbox->cancel_signal;
    result->exit_code = by_us               ? ENDED_BY_US
                        : result->timed_out ? TIMED_OUT
                                            : BY_SIGNAL + sandbox->cancel_signal;
}

static SB_RESULT execute(sb_sandbox *sandbox, sb_arena *arena, const sb_view_plan *plan, sb_channel *host,
                         sb_run_result *result)
{
    sb_launch *launch = &sandbox->launch;
    bool ended = false;
    sandbox->deadline = NEVER;
    SB_TRY(launch_prepare(arena, sandbox->site, plan, launch));
    SB_TRY(streams_start(&sandbox->streams, plan));
    if (plan->timeout_ms)
        sandbox->deadline = os_elapsed() + (int64_t)plan->timeout_ms * SB_MILLISECOND;
    if (may_go_on(sandbox))
        SB_TRY(launch_start(arena, plan, &sandbox->streams, launch, result));
    streams_let_go(&sandbox->streams);
    if (result->problem)
        return SB_OK;
    while (launch->process && !ended && may_go_on(sandbox))
        SB_TRY(attend(sandbox, host, launch->process, &ended));
    if (!ended) {
        describe_kill(sandbox, result);
        return SB_OK;
    }
    DWORD code;
    WINDOWS_TRY(GetExitCodeProcess(launch->process, &code), "examine", "the command");
    ending_describe(arena, launch->program, code, result);
    return SB_OK;
}

// Windows only refuses the memory, and a command that went on without it cannot be trusted to be right.
static void apply_denials(const sb_job *job, sb_arena *arena, const sb_view_plan *plan, sb_run_result *result)
{
    if (job->out_of_memory)
        result->denial = policy_limit_passed(arena, "the run was ended", "memoryBytes", plan->memory_bytes);
    if (result->denial.code) {
        result->exit_code = ENDED_BY_US;
        result->signal = SIGNAL_KILL;
        result->timed_out = false;
    } else if (job->out_of_processes) {
        result->denial =
            policy_limit_passed(arena, "the run was refused a new process", "processes", plan->processes);
    }
    result->stopped = result->signal && result->exit_code == ENDED_BY_US;
}

// One that is not through in time keeps its excerpt.
static SB_RESULT drain(sb_sandbox *sandbox, sb_channel *host, stream_relay *relay, sb_kept_output *kept)
{
    bool ended = !relay->thread;
    while (!ended && os_elapsed() < sandbox->deadline)
        SB_TRY(attend(sandbox, host, relay->thread, &ended));
    if (ended)
        *kept = excerpt_finish(&relay->excerpt);
    return SB_OK;
}

static sb_isolation describe(const sb_sandbox *sandbox, sb_arena *arena, const sb_view_plan *plan)
{
    static const char *const polled[] = {"draftEntries", "draftBytes", "fileBytes"};
    sb_isolation isolation = sandbox->launch.confinement.isolation;
    isolation.view = "copy";
    if (plan->timeout_ms)
        SB_PUSH(arena, &isolation.hard_limits, "timeoutMs");
    if (plan->output_bytes)
        SB_PUSH(arena, &isolation.hard_limits, "outputBytes");
    for (size_t i = 0; i < SB_COUNT(polled); i++)
        SB_PUSH(arena, &isolation.best_effort_limits, polled[i]);
    return isolation;
}

sb_error sandbox_run(sb_sandbox *sandbox, sb_arena *arena, const sb_view_plan *plan, sb_channel *host,
                     sb_run_result *result)
{
    sb_error error = execute(sandbox, arena, plan, host, result);
    sb_error unended = launch_end(arena, &sandbox->launch, result);
    streams_stop(&sandbox->streams);
    SB_TRY(error);
    SB_TRY(unended);
    apply_denials(&sandbox->launch.job, arena, plan, result);
    result->cancelled = sandbox->cancel_signal;
    result->isolation = describe(sandbox, arena, plan);
    sandbox->deadline = result->signal ? os_elapsed() + GRACE : NEVER;
    SB_TRY(drain(sandbox, host, &sandbox->streams.output, &result->output));
    return drain(sandbox, host, &sandbox->streams.errors, &result->errors);
}
