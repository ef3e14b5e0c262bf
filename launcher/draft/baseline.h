// Holds one entry of a draft against the workspace's, and keeps the old bytes that a diff needs:
// an edit in place would destroy them.
#pragma once

#include "common/os/file.h"
#include "common/wire/messages.h"

typedef struct {
    os_dir draft; // borrowed
    os_file file;
    sb_arena *arena; // the changes'
    uint64_t written;
    sb_buffer unwritten;
    sb_buffer scratch;
} baseline_store;

// For a draft that may have some already.
SB_RESULT baseline_continue(baseline_store *store);
// Whether two files of one name, and of equal size, have the same bytes.
SB_RESULT baseline_is_same(os_dir workspace_dir, os_dir draft_dir, const char *name, bool *same);
// Sets `baseline_end` if the old file is small text, and `stale` if it changed under us.
SB_RESULT baseline_keep(baseline_store *store, os_dir workspace_dir, const char *name, sb_change *change);
// The same for the bytes of a stand-in.
SB_RESULT baseline_keep_bytes(baseline_store *store, sb_bytes bytes, sb_change *change);
SB_RESULT baseline_finish(baseline_store *store);
void baseline_release(baseline_store *store);
