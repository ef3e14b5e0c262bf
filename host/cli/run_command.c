// The fixed relay of a run: drafter, launcher, drafter.
#include "host/cli/run.h"

#include "common/base/text.h"
#include "common/os/terminal.h"
#include "common/paths/path.h"
#include "host/core/places.h"
#include "host/core/progress.h"

enum { USUAL_ROWS = 24, USUAL_COLUMNS = 80 };

static bool wants_terminal(sb_host *host)
{
    if (host_flag(host, OPTION_PTY) || host_flag(host, OPTION_NO_PTY))
        return host_flag(host, OPTION_PTY);
    return output_is_terminal(&host->out) && os_terminal_is_ours(os_inherited(0));
}

static sb_resize_run terminal_size(void)
{
    sb_resize_run size = {0};
    for (int number = 0; number < 3 && !size.columns; number++)
        os_terminal_size(os_inherited(number), &size.rows, &size.columns);
    return size.columns ? size : (sb_resize_run){USUAL_ROWS, USUAL_COLUMNS};
}

static SB_RESULT add_readable(sb_arena *arena, const char *given, sb_texts *paths)
{
    // The shell leaves the tilde of --allow-read=~/sdk alone, and the policy's parser knows it.
    const char *path = given;
    if (!text_starts_with(given, "~/")) {
        SB_TRY(place_absolute(arena, given, &path));
        path = path_tidy(arena, path);
    }
    SB_PUSH(arena, paths, path);
    return SB_OK;
}

static SB_RESULT describe(sb_host *host, sb_plan_view *request)
{
    request->argv = host->options.operands;
    request->environment = host->options.values[OPTION_ENV];
    SB_EACH(word, request->environment)
        if (**word == '=')
            return error_new(SB_USAGE, "--env needs a name before the =");
    request->caller_environment = os_environment(&host->arena);
    sb_ignore(os_current_dir(&host->arena, &request->directory));
    SB_EACH(path, host->options.values[OPTION_ALLOW_READ])
        SB_TRY(add_readable(&host->arena, *path, &request->allow_read));
    request->allow_hosts = host->options.values[OPTION_ALLOW_HOST];
    request->publish = host->options.values[OPTION_PUBLISH];
    request->draft = option_value(&host->options, OPTION_DRAFT);
    request->throwaway = request->draft && host_flag(host, OPTION_DISCARD);
    request->keep_output = host_flag(host, OPTION_KEEP_OUTPUT);
    request->pty = wants_terminal(host);
    if (request->pty) {
        sb_resize_run size = terminal_size();
        request->rows = size.rows;
        request->columns = size.columns;
    }
    return host_read_policy(host, &request->policy);
}

// A damaged history is for a commit to refuse: the run itself changes nothing.
static SB_RESULT warn_if_half_applied(sb_run *run)
{
    for (sb_message item;;) {
        sb_error error =
            group_next(&run->group, ROLE_JOURNALD, &run->host->arena, SB_ALLOWED(transaction_schema), &item);
        if (error || !item.schema)
            return error_unless(error, SB_DAMAGED);
        const sb_transaction_info *info = &((const sb_transaction *)item.body)->info;
        if (info->state == STATE_RECOVERY_REQUIRED)
            output_line(&run->host->err, STYLE_WARNING,
                        "ysb: transaction %s did not finish, so the workspace may be half changed; run `ysb "
                        "maintain recover`",
                        info->id);
    }
}

// The order is for speed: each role works while the next is being started.
static SB_RESULT plan(sb_run *run, sb_view_plan *view)
{
    sb_host *host = run->host;
    sb_plan_view request = {0};
    SB_TRY(option_milliseconds(&host->options, OPTION_TIMEOUT, &request.timeout_ms));
    progress_begin(&host->err, "Surveying the workspace");
    SB_TRY(group_open(host, host->workspace, &run->group));
    request.bridge = option_value(&host->options, OPTION_BRIDGE);
    if (request.bridge)
        SB_TRY(group_add(&run->group, ROLE_BRIDGE));
    SB_TRY(group_add(&run->group, ROLE_LAUNCHER));
    SB_TRY(group_add(&run->group, ROLE_DRAFTER));
    SB_TRY(describe(host, &request));
    run->policy = request.policy;
    run->keeps_output = request.keep_output;
    SB_TRY(group_request(&run->group, ROLE_DRAFTER, SB_MESSAGE(&request)));
    SB_TRY(group_add(&run->group, ROLE_JOURNALD));
    SB_TRY(group_request(&run->group, ROLE_JOURNALD, SB_MESSAGE(&(sb_find_transactions){.unsettled = true})));
    SB_TRY(group_expect(&run->group, ROLE_DRAFTER, view_plan_schema, view));
    return warn_if_half_applied(run);
}

static SB_RESULT pass_on_event(sb_run *run, bool pty)
{
    int event;
    SB_TRY(os_next_event(run->events, &event));
    if (event == OS_EVENT_RESIZE) {
        sb_resize_run size = terminal_size();
        return pty ? group_request(&run->group, ROLE_LAUNCHER, SB_MESSAGE(&size)) : SB_OK;
    }
    run->signal = event;
    return group_request(&run->group, ROLE_LAUNCHER, SB_MESSAGE(&(sb_cancel_run){(uint64_t)event}));
}

static SB_RESULT supervise(sb_run *run, const sb_view_plan *view)
{
    run->launched = true;
    SB_TRY(group_request(&run->group, ROLE_LAUNCHER, SB_MESSAGE(view)));
    os_handle watched[] = {run->group.members[ROLE_LAUNCHER].channel.input, run->events};
    for (int ready;;) {
        SB_TRY(os_wait_readable(watched, SB_COUNT(watched), OS_FOREVER, &ready));
        if (ready == 0)
            return group_expect(&run->group, ROLE_LAUNCHER, run_result_schema, &run->result);
        SB_TRY(pass_on_event(run, view->pty));
    }
}

static SB_RESULT launch(sb_run *run, const sb_view_plan *view)
{
    output_flush(&run->host->err);
    progress_end();
    SB_TRY(os_watch_events(&run->events));
    if (view->pty && os_terminal_is_ours(os_inherited(0)))
        os_terminal_raw(os_inherited(0));
    sb_error error = supervise(run, view);
    os_terminal_restore();
    run->ended = !error;
    return error;
}

static void take_refusal(sb_run *run, const sb_denial *denial)
{
    SB_PUSH(&run->host->arena, &run->denials, *denial);
    sb_record_refusal record = {run->id, denial->code, denial->message};
    if (group_each(&run->group, ROLE_JOURNALD, SB_MESSAGE(&record), (const sb_schema_getter[]){NULL}, NULL,
                   NULL))
        run->result.audit_failed = true;
}

static SB_RESULT seal(sb_run *run)
{
    sb_arena *arena = &run->host->arena;
    sb_message item;
    progress_begin(&run->host->err, "Listing the changes");
    sb_seal_draft request = {run->result};
    request.result.output = request.result.errors = (sb_kept_output){0}; // of no use there
    SB_TRY(group_request(&run->group, ROLE_DRAFTER, SB_MESSAGE(&request)));
    if (*run->result.denial.code)
        SB_PUSH(arena, &run->denials, run->result.denial);
    for (;;) {
        SB_TRY(group_next(&run->group, ROLE_DRAFTER, arena, SB_ALLOWED(denial_schema, draft_info_schema),
                          &item));
        if (item.schema != denial_schema())
            break;
        take_refusal(run, item.body);
    }
    if (!item.schema)
        return error_new(SB_BAD_FRAME, "drafter sent no draft_info");
    run->draft = *(const sb_draft_info *)item.body;
    size_t expected = run->draft.named ? 0 : run->draft.changes;
    run->changes = (change_infos){SB_NEW(arena, sb_change_info, expected), 0, expected};
    while (item.schema) {
        SB_SCOPED_ARENA frame = {0};
        SB_TRY(group_next(&run->group, ROLE_DRAFTER, &frame, SB_ALLOWED(change_info_schema), &item));
        if (!item.schema)
            break;
        sb_change_info change = *(const sb_change_info *)item.body;
        const char **texts[] = {&change.path, &change.renamed_from, &change.renamed_to, &change.fold,
                                &change.fold_summary};
        for (size_t i = 0; i < SB_COUNT(texts); i++)
            *texts[i] = **texts[i] ? arena_text(arena, *texts[i]) : "";
        SB_PUSH(arena, &run->changes, change);
    }
    run->draft_is_open = *run->draft.id;
    return SB_OK;
}

sb_error run_command(sb_run *run)
{
    sb_view_plan view;
    SB_TRY(plan(run, &view));
    run->id = view.run_id;
    if (run->group.bridged)
        SB_TRY(run_open_bridge(run, &view));
    if (view.network.wanted)
        SB_TRY(run_open_network(run, &view));
    SB_TRY(launch(run, &view));
    if (view.network.wanted)
        run_close_network(run);
    if (run->group.bridged)
        run_close_bridge(run);
    return seal(run);
}
