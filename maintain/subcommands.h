// What `maintain` can be asked. It is a host: it drives the roles, and touches no stored file itself.
#pragma once

#include "host/core/host.h"

extern const sb_program maintain_program;

// Unlike `ysb`, it guesses no path: the state root is explicit and absolute.
SB_RESULT maintain_settle(sb_host *host);

// Whether the file system of a path, which need not exist, can survive power loss.
bool maintain_is_durable(sb_arena *arena, const char *path);

SB_RESULT maintain_status(sb_host *host);
SB_RESULT maintain_self_test(sb_host *host);
SB_RESULT maintain_runs(sb_host *host);
SB_RESULT maintain_transactions(sb_host *host);
SB_RESULT maintain_audit(sb_host *host);
SB_RESULT maintain_broker_operation(sb_host *host);
SB_RESULT maintain_verify(sb_host *host);
SB_RESULT maintain_cleanup(sb_host *host);
SB_RESULT maintain_recover(sb_host *host);
