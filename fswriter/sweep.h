// Removing drafts that nobody will come back for.
#pragma once

#include "fswriter/session.h"

// One round of clean-up: how far it goes, and whom it tells.
typedef struct {
    sb_channel *peer; // NULL to tell nobody
    bool dry_run;
    int64_t cutoff; // what is older goes
} sb_sweep;

SB_RESULT sweep_report(const sb_sweep *sweep, const char *what, const char *name, const char *reason);
// Those of runs that died, and those from before the cutoff. A draft whose lease is held is left alone.
SB_RESULT sweep_drafts(const sb_sweep *sweep, os_dir drafts, const char *workspace_id);
// The size of the workspace's named drafts, which no sweep removes. One that cannot be read counts as empty.
uint64_t sweep_named_bytes(os_dir drafts, const char *workspace_id);
