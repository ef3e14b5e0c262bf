#include "host/cli/subcommands.h"

#include "common/os/process.h"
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
                               .allow_held = host_flag(host, OPTION_ALLOW_HELD)};
    SB_TRY(host_read_policy(host, &request.policy));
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
     TAKES(COMMIT) | TAKES(DISCARD) | TAKES(TIMEOUT) | TAKES(PTY) | TAKES(NO_PTY) | TAKES(REPORT) |
         TAKES(KEEP_OUTPUT) | TAKES(ENV) | TAKES(ALLOW_READ) | TAKES(ALLOW_HELD),
     "Run a command; what it changes becomes a draft."},
    {"drafts", ysb_drafts, "", OPERANDS_NONE, 0, "List the workspace's open drafts."},
    {"changes", ysb_changes, "[DRAFT]", OPERANDS_OPTIONAL, 0, "List every change in a draft."},
    {"diff", ysb_diff, "[DRAFT]", OPERANDS_OPTIONAL, 0, "Print a draft as a patch."},
    {"commit", commit, "[DRAFT]", OPERANDS_OPTIONAL, TAKES(ALLOW_HELD) | TAKES(REVISION),
     "Apply a draft to the workspace, all or nothing."},
    {"discard", ysb_discard, "[DRAFT]", OPERANDS_OPTIONAL, 0, "Throw a draft away."},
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
