#include "host/cli/subcommands.h"

#include "common/os/process.h"
#include "host/cli/choose.h"
#include "host/core/places.h"
#include "host/core/writing.h"

static SB_RESULT settle_workspace(sb_host *host)
{
    const char *given = option_value(&host->options, OPTION_WORKSPACE), *current;
    if (given)
        return place_absolute(&host->arena, given, &host->workspace);
    SB_TRY(os_current_dir(&host->arena, &current));
    host->workspace = place_workspace(&host->arena, current, host->home);
    return SB_OK;
}

sb_error ysb_settle(sb_host *host)
{
    SB_TRY(place_home(&host->arena, &host->home));
    const char *given = option_value(&host->options, OPTION_STATE_ROOT);
    SB_TRY(place_absolute(&host->arena, given ? given : place_state_root(&host->arena, host->home),
                          &host->state_root));
    return error_wrap(settle_workspace(host), SB_WORKSPACE, "the workspace is unknown");
}

static sb_error commit(sb_host *host)
{
    sb_commit_draft request = {.draft = options_operand(&host->options),
                               .revision = option_value(&host->options, OPTION_REVISION),
                               .allow_held = host_flag(host, OPTION_ALLOW_HELD),
                               .only = host->options.values[OPTION_ONLY],
                               .except = host->options.values[OPTION_EXCEPT],
                               .hunks = host->options.values[OPTION_HUNK]};
    bool chosen = true;
    SB_TRY(options_exclusive(&host->options, OPTION_PATCH, OPTION_HUNK));
    SB_TRY(options_exclusive(&host->options, OPTION_PATCH, OPTION_JSON));
    SB_TRY(host_read_policy(host, &request.policy));
    if (host_flag(host, OPTION_PATCH))
        SB_TRY(choose_changes(host, &request, &chosen));
    if (!chosen) {
        output_line(&host->out, STYLE_PLAIN, "Nothing was chosen. The workspace is unchanged.");
        return SB_OK;
    }
    return writing_perform(host, SB_MESSAGE(&request));
}

static sb_error undo(sb_host *host)
{
    return writing_perform(host, SB_MESSAGE(&(sb_undo){options_operand(&host->options)}));
}

static sb_error redo(sb_host *host)
{
    return writing_perform(host, SB_MESSAGE(&(sb_redo){options_operand(&host->options)}));
}

static const sb_subcommand subcommands[] = {
    {"run", ysb_run, "-- COMMAND [ARG]...", OPERANDS_COMMAND,
     TAKES(COMMIT) | TAKES(DISCARD) | TAKES(DRAFT) | TAKES(TIMEOUT) | TAKES(PTY) | TAKES(NO_PTY) |
         TAKES(REPORT) | TAKES(KEEP_OUTPUT) | TAKES(BRIDGE) | TAKES(ENV) | TAKES(ALLOW_READ) |
         TAKES(ALLOW_HOST) | TAKES(PUBLISH) | TAKES(ALLOW_HELD) | TAKES(NO_PAGER),
     "Run a command; what it changes becomes a draft."},
    {"shell", ysb_shell, "[DRAFT]", OPERANDS_OPTIONAL,
     TAKES(DRAFT) | TAKES(BRIDGE) | TAKES(ENV) | TAKES(ALLOW_READ) | TAKES(ALLOW_HOST) | TAKES(PUBLISH),
     "Open your shell in a lasting draft."},
    {"drafts", ysb_drafts, "", OPERANDS_NONE, 0, "List the workspace's open drafts."},
    {"changes", ysb_changes, "[DRAFT]", OPERANDS_OPTIONAL, TAKES(CHECKPOINT) | TAKES(ALL) | TAKES(NO_PAGER),
     "List a draft's changes."},
    {"diff", ysb_diff, "[DRAFT] [-- PATH...]", OPERANDS_AND_PATHS,
     TAKES(CHECKPOINT) | TAKES(STAT) | TAKES(ONLY) | TAKES(EXCEPT) | TAKES(ALL) | TAKES(NO_PAGER),
     "Print a draft as a patch."},
    {"hunks", ysb_hunks, "[DRAFT]", OPERANDS_OPTIONAL, TAKES(ONLY) | TAKES(EXCEPT) | TAKES(REVISION),
     "List a draft's hunks with their ids."},
    {"commit", commit, "[DRAFT]", OPERANDS_OPTIONAL,
     TAKES(ALLOW_HELD) | TAKES(REVISION) | TAKES(ONLY) | TAKES(EXCEPT) | TAKES(HUNK) | TAKES(PATCH),
     "Apply a draft, or the part that you choose, to the workspace."},
    {"discard", ysb_discard, "[DRAFT]", OPERANDS_OPTIONAL, TAKES(ONLY) | TAKES(EXCEPT),
     "Throw a draft away, or some of its paths."},
    {"merge", ysb_merge, "[DRAFT]", OPERANDS_OPTIONAL, TAKES(REVISION),
     "Join a draft's changes with your own edits, in the draft."},
    {"checkpoints", ysb_checkpoints, "[DRAFT]", OPERANDS_OPTIONAL, 0, "List a draft's runs and other steps."},
    {"rewind", ysb_rewind, "[DRAFT] N", OPERANDS_ONE_OR_TWO, TAKES(REVISION),
     "Take a draft back to a checkpoint."},
    {"log", ysb_log, "[TRANSACTION]", OPERANDS_OPTIONAL, TAKES(LIMIT) | TAKES(ALL),
     "List the transactions, or what one did."},
    {"undo", undo, "[TRANSACTION]", OPERANDS_OPTIONAL, 0, "Revert a transaction; by default the newest."},
    {"redo", redo, "[TRANSACTION]", OPERANDS_OPTIONAL, 0, "Reverse an undo; by default the last."},
    {"explain", ysb_explain, "PATH", OPERANDS_ONE, 0,
     "Say what a run can do with a path, and by which rule."},
    {"where", ysb_where, "", OPERANDS_NONE, 0, "Name the workspace, state root and policy file in use."},
    {"maintain", ysb_maintain, "ARG...", OPERANDS_PASSED_ON, 0, "Inspect, recover and clean up."},
    {0},
};

const sb_program ysb_program = {
    "ysb", "Run a command on a private view of a project, review its changes, commit them, undo them.",
    subcommands};
