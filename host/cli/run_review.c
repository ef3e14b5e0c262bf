// What becomes of a run's draft: the options decide, or the person, or else it is kept.
#include "host/cli/run.h"

#include "common/base/text.h"
#include "host/cli/diff.h"
#include "host/cli/prompt.h"
#include "host/core/progress.h"
#include "host/core/show.h"
#include "host/core/writing.h"

#include <inttypes.h>
#include <signal.h>

static void show_next_steps(const sb_run *run)
{
    sb_output *err = &run->host->err;
    const char *id = run->draft.id;
    output_text(err, STYLE_PLAIN, "Kept as draft ");
    output_text(err, STYLE_NAME, "%s", id);
    bool elsewhere = host_flag(run->host, OPTION_WORKSPACE) || host_flag(run->host, OPTION_STATE_ROOT);
    output_line(err, STYLE_PLAIN, ". The workspace is unchanged. Next%s:",
                elsewhere ? ", with the same --workspace and --state-root" : "");
    output_line(err, STYLE_PLAIN, "  ysb diff %s", id);
    output_line(err, STYLE_PLAIN, "  ysb commit %s%s", id, run->draft.held ? " --allow-held" : "");
    output_line(err, STYLE_PLAIN, "  ysb discard %s", id);
}

static SB_RESULT flush_draft(sb_run *run)
{
    progress_begin(&run->host->err, "Saving the draft");
    return group_each(&run->group, ROLE_DRAFTER, SB_MESSAGE(&(sb_keep_draft){run->draft.id}),
                      SB_ALLOWED(draft_info_schema), NULL, NULL);
}

// A named draft is on the disk already, and a run in it is one step among many.
static void show_checkpoint(const sb_run *run)
{
    const sb_draft_info *draft = &run->draft;
    if (!run->changes.count)
        return;
    output_text(&run->host->err, STYLE_PLAIN, "Checkpoint %" PRIu64 " of draft ", draft->checkpoint);
    output_text(&run->host->err, STYLE_NAME, "%s", draft->id);
    output_line(&run->host->err, STYLE_PLAIN, ", which has %" PRIu64 " change%s. The workspace is unchanged.",
                draft->changes, text_plural(draft->changes));
}

static SB_RESULT keep(sb_run *run)
{
    if (run->draft.named) {
        show_checkpoint(run);
        return SB_OK;
    }
    SB_TRY(flush_draft(run));
    show_next_steps(run);
    return SB_OK;
}

static SB_RESULT discard(sb_run *run)
{
    progress_begin(&run->host->err, "Discarding");
    SB_TRY(group_each(&run->group, ROLE_DRAFTER, SB_MESSAGE(&(sb_discard_draft){run->draft.id}),
                      SB_ALLOWED(draft_info_schema), NULL, NULL));
    run->draft_is_open = false;
    output_line(&run->host->err, STYLE_PLAIN, "Discarded. The workspace is unchanged.");
    return SB_OK;
}

static SB_RESULT keep_after(sb_run *run, sb_error failure)
{
    sb_error unflushed = flush_draft(run);
    if (unflushed || failure->code == SB_ROLE_DIED)
        return failure;
    return error_remedy(failure, "%s Draft %s is kept.", failure->remedy, run->draft.id);
}

static SB_RESULT commit(sb_run *run, bool allow_held)
{
    sb_commit_draft request = {run->draft.id, run->draft.revision, allow_held, run->policy};
    sb_error error = writing_request(run->host, SB_MESSAGE(&request), &run->outcome);
    if (error)
        return keep_after(run, error);
    run->draft_is_open = false;
    writing_show(&run->host->err, SB_MESSAGE(&request), &run->outcome);
    return SB_OK;
}

// For signals that came while the draft was being sealed.
static SB_RESULT notice_signals(sb_run *run)
{
    for (int ready, event;;) {
        SB_TRY(os_wait_readable(&run->events, 1, 0, &ready));
        if (ready < 0)
            return SB_OK;
        SB_TRY(os_next_event(run->events, &event));
        run->signal = event == OS_EVENT_RESIZE ? run->signal : event;
    }
}

static SB_RESULT commit_if_successful(sb_run *run)
{
    const sb_run_result *result = &run->result;
    if (result->exit_code == 0 && !result->cancelled && !result->timed_out && !run->signal)
        return commit(run, host_flag(run->host, OPTION_ALLOW_HELD));
    output_line(&run->host->err, STYLE_WARNING, "Not committed, since the command %s.",
                result->timed_out                  ? "timed out"
                : result->cancelled || run->signal ? "was interrupted"
                                                   : "failed");
    return keep(run);
}

static sb_choice confirm_held(sb_run *run)
{
    sb_host *host = run->host;
    output_line(&host->err, STYLE_ALARM, "Held paths can make your own tools run something later:");
    SB_EACH(change, run->changes)
        if (change->held)
            summary_show_change(&host->err, change);
    const char *answer = prompt_ask(&host->arena, &host->err, run->events, "Type yes to commit these too:");
    return !answer ? CHOICE_KEEP : text_equal(answer, "yes") ? CHOICE_COMMIT : CHOICE_UNCLEAR;
}

static void show_diff(sb_run *run)
{
    sb_host *host = run->host;
    sb_error error = diff_show(host, run->draft.id, &host->err, run->events);
    if (error)
        show_error(&host->err, "ysb", error);
}

static SB_RESULT ask(sb_run *run)
{
    sb_host *host = run->host;
    sb_choice choice = CHOICE_UNCLEAR;
    if (run->result.exit_code && !run->result.timed_out)
        output_line(&host->err, STYLE_WARNING, "The command ended with exit code %" PRIu64 ".",
                    run->result.exit_code);
    // The launcher relays the keyboard, and must not take the answer.
    group_await(&run->group, ROLE_LAUNCHER);
    while (choice == CHOICE_UNCLEAR || choice == CHOICE_DIFF) {
        choice = prompt_choice(prompt_ask(&host->arena, &host->err, run->events,
                                          "[c]ommit, [d]iff, [k]eep or [x] discard? (k)"));
        if (choice == CHOICE_DIFF)
            show_diff(run);
        if (choice == CHOICE_COMMIT && run->draft.held && !host_flag(host, OPTION_ALLOW_HELD))
            choice = confirm_held(run);
    }
    return choice == CHOICE_COMMIT    ? commit(run, run->draft.held > 0)
           : choice == CHOICE_DISCARD ? discard(run)
                                      : keep(run);
}

sb_error run_review(sb_run *run)
{
    sb_host *host = run->host;
    group_dismiss(&run->group, ROLE_LAUNCHER);
    if (run->changes.count)
        summary_show(&host->err, run->changes);
    show_notes(&host->err, run->draft.notes);
    SB_TRY(notice_signals(run));
    if (host_flag(host, OPTION_DISCARD))
        return discard(run);
    if (host_flag(host, OPTION_COMMIT) && run->draft.changes)
        return commit_if_successful(run);
    // Ctrl-C comes from someone who is there to answer. Any other signal wants us gone.
    bool may_ask =
        !run->draft.named && (!run->signal || run->signal == SIGINT) && !host_flag(host, OPTION_JSON);
    return may_ask && prompt_is_possible() ? ask(run) : keep(run);
}
