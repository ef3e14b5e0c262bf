#include "launcher/run/run.h"

#include "common/base/text.h"
#include "common/os/system.h"
#include "common/store/draft.h"

static SB_RESULT take_lease(sb_launcher *launcher, const sb_view_plan *plan)
{
    if (!text_equal(plan->workspace_id, launcher->site.workspace_id))
        return error_new(SB_WORKSPACE_REPLACED, "the workspace was replaced as the run started");
    SCOPED_DRAFT draft = NO_DRAFT;
    SB_TRY(draft_open(launcher->drafts, plan->workspace_id, plan->draft, &draft));
    SB_TRY(os_open_beneath(draft.dir, DRAFT_CONTENT, &launcher->vouched));
    SB_TRY(os_open_beneath(draft.dir, DRAFT_SCRATCH, &launcher->lease));
    return os_lock(launcher->lease, true);
}

static SB_RESULT furnish(sb_launcher *launcher, const sb_view_plan *plan)
{
    os_handle streams[3];
    for (int i = 0; i < 3; i++)
        streams[i] = os_inherited(STREAM_COMMAND + i);
    SB_TRY(take_lease(launcher, plan));
    return sandbox_furnish(launcher->sandbox, plan, launcher->repeats ? launcher->streams : streams,
                           launcher->vouched);
}

sb_error run_prepare(const sb_call *call)
{
    sb_launcher *launcher = call->role;
    const sb_view_plan *plan = &((const sb_prepare_view *)call->request)->plan;
    bool acceptable = !launcher->used && !launcher->prepared && !plan->argv.count;
    launcher->prepared = arena_text(&launcher->site.arena, plan->run_id);
    launcher->unprepared = !acceptable || furnish(launcher, plan);
    return SB_OK;
}

static SB_RESULT hand_over(sb_launcher *launcher, const sb_view_plan *plan)
{
    if (launcher->used)
        return error_new(SB_USAGE, "a launcher serves one run");
    launcher->used = true;
    if (launcher->repeats)
        SB_TRY(framed_start(&launcher->framed, plan));
    if (!plan->argv.count)
        return error_new(SB_USAGE, "there is no command to run");
    if (!launcher->prepared)
        return furnish(launcher, plan);
    if (launcher->unprepared || !text_equal(launcher->prepared, plan->run_id))
        return error_new(SB_STALE_VIEW, "no view is ready for this run");
    return sandbox_aim(launcher->sandbox, plan);
}

static const char *outcome_of(sb_error error, const sb_run_result *result)
{
    if (error_is(error, SB_STALE_VIEW))
        return "not-started";
    if (error)
        return error->code == SB_CLOSED ? "cancelled" : "failed";
    if (result->stopped)
        return "stopped";
    return result->timed_out ? "timed-out" : result->cancelled ? "cancelled" : "exited";
}

sb_error run_serve(const sb_call *call)
{
    sb_launcher *launcher = call->role;
    const sb_view_plan *plan = call->request;
    SB_TRY(hand_over(launcher, plan));

    sb_audit_entry entry = {.time = os_now(),
                            .event = EVENT_RUN_STARTED,
                            .workspace = launcher->site.workspace_path,
                            .run_id = plan->run_id,
                            .command = plan->command,
                            .owner = plan->owner};
    SB_TRY(SB_TELL(&launcher->journal, &entry));

    sb_run_result result = {0};
    int64_t started = os_elapsed();
    sb_error error = sandbox_run(launcher->sandbox, call->arena, plan, call->peer, &result);
    result.run_id = plan->run_id;
    result.duration_ms = (uint64_t)((os_elapsed() - started) / SB_MILLISECOND);

    entry.time = os_now();
    entry.event = EVENT_RUN_ENDED;
    entry.outcome = outcome_of(error, &result);
    entry.exit_code = result.exit_code;
    bool failed = error && text_equal(entry.outcome, "failed");
    entry.refusal = failed ? arena_format(call->arena, "%.1024s", error->message) : result.denial.message;
    result.audit_failed = SB_TELL(&launcher->journal, &entry) != SB_OK;
    if (launcher->repeats)
        framed_await_output(&launcher->framed);
    return error ? error : SB_SEND(call->peer, &result);
}

sb_error run_release(const sb_call *call)
{
    sb_launcher *launcher = call->role;
    launcher->released = launcher->repeats;
    if (launcher->repeats)
        framed_await_input(&launcher->framed);
    return error_new(SB_CLOSED, "the turn is over");
}

sb_error run_pass_view(const sb_call *call)
{
    sb_launcher *launcher = call->role;
    launcher->passes_view = true;
    return run_release(call);
}

sb_error run_ignore_late(const sb_call *call)
{
    (void)call;
    return SB_OK;
}
