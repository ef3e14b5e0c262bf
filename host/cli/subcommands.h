// What `ysb` can be asked. docs/commands.md describes each.
#pragma once

#include "host/core/host.h"

extern const sb_program ysb_program;

// Fills in the home directory, the state root and the workspace.
SB_RESULT ysb_settle(sb_host *host);

SB_RESULT ysb_run(sb_host *host);
SB_RESULT ysb_drafts(sb_host *host);
SB_RESULT ysb_changes(sb_host *host);
SB_RESULT ysb_diff(sb_host *host);
SB_RESULT ysb_discard(sb_host *host);
SB_RESULT ysb_drop(sb_host *host);
SB_RESULT ysb_shell(sb_host *host);
SB_RESULT ysb_hunks(sb_host *host);
SB_RESULT ysb_checkpoints(sb_host *host);
SB_RESULT ysb_rewind(sb_host *host);
SB_RESULT ysb_merge(sb_host *host);
SB_RESULT ysb_log(sb_host *host);
SB_RESULT ysb_explain(sb_host *host);
SB_RESULT ysb_where(sb_host *host);
SB_RESULT ysb_maintain(sb_host *host);
