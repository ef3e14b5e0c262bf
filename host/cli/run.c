// `ysb run`: the command, the review of its draft, the report and the exit code.
#include "host/cli/run.h"

#include "host/cli/report.h"
#include "host/cli/subcommands.h"
#include "host/core/progress.h"
#include "host/core/show.h"

#include <inttypes.h>

enum { EXIT_SANDBOX_FAILED = 125, EXIT_SIGNALLED = 128 };

static void show_ending(sb_run *run)
{
    const sb_run_result *result = &run->result;
    sb_output *err = &run->host->err;
    if (*result->problem || result->timed_out || result->audit_failed || run->changes.count ||
        run->draft.notes.count || run->denials.count) {
        progress_end();
        output_fresh_line(err);
    }
    if (*result->problem)
        output_line(err, STYLE_BAD, "ysb: %s", result->problem);
    if (result->timed_out)
        output_line(err, STYLE_BAD, "ysb: the command timed out after %" PRIu64 ".%" PRIu64 " s",
                    result->duration_ms / 1000, result->duration_ms / 100 % 10);
    SB_EACH(denial, run->denials) {
        output_line(err, STYLE_BAD, "ysb: %s", denial->message);
        output_line(err, STYLE_PLAIN, "%s", denial->remedy);
    }
    if (result->audit_failed)
        output_line(err, STYLE_WARNING, "ysb: the run's audit entry could not be written");
}

static SB_RESULT perform(sb_run *run, sb_report *report)
{
    sb_host *host = run->host;
    sb_error unsettled = ysb_settle(host);
    SB_TRY(report_prepare(host, report));
    SB_TRY(unsettled);
    SB_TRY(options_exclusive(&host->options, OPTION_COMMIT, OPTION_DISCARD));
    SB_TRY(options_exclusive(&host->options, OPTION_PTY, OPTION_NO_PTY));
    SB_TRY(run_command(run));
    show_ending(run);
    if (run->draft_is_open)
        return run_review(run);
    if (run->changes.count) {
        summary_show(&host->err, run->changes);
        output_line(&host->err, STYLE_PLAIN, "Discarded. The draft and the workspace are unchanged.");
    }
    show_notes(&host->err, run->draft.notes);
    group_abandon(&run->group);
    return SB_OK;
}

static int exit_code_of(const sb_run *run, sb_error error)
{
    if (error)
        return error->code == SB_USAGE && !run->launched ? error_exit_code(SB_USAGE) : EXIT_SANDBOX_FAILED;
    // Success must not be claimed for a --commit that a signal called off.
    if (run->result.exit_code == 0 && run->draft_is_open && run->draft.changes &&
        host_flag(run->host, OPTION_COMMIT))
        return run->signal ? EXIT_SIGNALLED + run->signal : EXIT_SANDBOX_FAILED;
    return (int)run->result.exit_code;
}

sb_error ysb_run(sb_host *host)
{
    sb_run run = {.host = host, .events = OS_NONE};
    sb_report report = NO_REPORT;
    sb_error error = perform(&run, &report);
    // These two watch the workspace, which makes their exits slow.
    if (!error) {
        group_part_with(&run.group, ROLE_DRAFTER);
        group_part_with(&run.group, ROLE_BRIDGE);
    }
    group_stop(&run.group);
    group_stop(&run.network);
    host->exit_code = exit_code_of(&run, error);
    host->json &= !run.launched;

    sb_error unwritten = report_write(&report, &run, error);
    if (unwritten) {
        show_error(&host->err, "ysb", unwritten);
        host->exit_code = EXIT_SANDBOX_FAILED;
    }
    return error;
}
