// The requests that change a workspace: commit, undo and redo.
#pragma once

#include "host/core/host.h"

// Has an fswriter do it. From here on, signals wait. After SB_ROLE_DIED the outcome is unknown.
SB_RESULT writing_request(sb_host *host, sb_message request, sb_outcome *outcome);
// `request` is the one that had this outcome.
void writing_show(sb_output *out, sb_message request, const sb_outcome *outcome);
// Both, as a subcommand's whole answer.
SB_RESULT writing_perform(sb_host *host, sb_message request);
