// `ysb commit -p`: the person chooses what to commit.
#pragma once

#include "host/core/host.h"

// Asks about each hunk and each other change, and narrows the request to the answers and to the revision
// that was shown. `chosen` is false if the person took nothing.
SB_RESULT choose_changes(sb_host *host, sb_commit_draft *request, bool *chosen);
