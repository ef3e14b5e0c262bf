#include "maintain/subcommands.h"

#include "common/os/names.h"
#include "common/paths/path.h"
#include "host/core/places.h"
#include "host/core/writing.h"

sb_error maintain_settle(sb_host *host)
{
    const char *workspace = option_value(&host->options, OPTION_WORKSPACE);
    host->state_root = option_value(&host->options, OPTION_STATE_ROOT);
    host->state_root = host->state_root ? os_path_from_user(&host->arena, host->state_root) : NULL;
    if (host->state_root && !path_is_absolute(host->state_root))
        return error_new(SB_USAGE, "--state-root has to be an absolute path");
    if (workspace)
        SB_TRY(place_absolute(&host->arena, workspace, &host->workspace));
    const sb_subcommand *subcommand = host->options.subcommand;
    if (subcommand->perform == maintain_status || subcommand->perform == maintain_self_test)
        return SB_OK;
    if (!host->state_root)
        return error_remedy(error_new(SB_USAGE, "%s needs --state-root DIR", subcommand->name),
                            "Give it, or use `ysb maintain`, which supplies its own.");
    return place_home(&host->arena, &host->home);
}

static sb_error restore(sb_host *host)
{
    if (!*host->workspace)
        return error_new(SB_USAGE, "restore needs --workspace DIR");
    return writing_perform(host, SB_MESSAGE(&(sb_undo){options_operand(&host->options)}));
}

static const sb_subcommand subcommands[] = {
    {"status", maintain_status, "", OPERANDS_NONE, 0, "Check the installation against its manifest."},
    {"self-test", maintain_self_test, "", OPERANDS_NONE, 0, "Try each guarantee in a temporary workspace."},
    {"runs", maintain_runs, "", OPERANDS_NONE, 0, "List the runs."},
    {"transactions", maintain_transactions, "", OPERANDS_NONE, TAKES(LIMIT) | TAKES(ALL),
     "List the transactions of all workspaces."},
    {"audit", maintain_audit, "", OPERANDS_NONE, 0, "List the audit trail, oldest first."},
    {"broker-operation", maintain_broker_operation, "RUN [REQUEST]", OPERANDS_ONE_OR_TWO, 0,
     "Show what became of a request to the read bridge, or of all of a run's."},
    {"verify", maintain_verify, "", OPERANDS_NONE, 0, "Check the journal and the undo copies."},
    {"recover", maintain_recover, "", OPERANDS_NONE, TAKES(KEEP_CURRENT), "Settle interrupted transactions."},
    {"restore", restore, "TRANSACTION", OPERANDS_ONE, 0,
     "Undo a transaction, or roll it back if unfinished."},
    {"cleanup", maintain_cleanup, "", OPERANDS_NONE, TAKES(DRY_RUN), "Remove leftovers and expired history."},
    {0},
};

const sb_program maintain_program = {"maintain", "Inspect, recover and clean up a state root.", subcommands};
