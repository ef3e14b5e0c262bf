// Holds one change of a draft against what the workspace has at its path now, and moves it onto that.
#pragma once

#include "common/store/draft_files.h"

typedef struct {
    sb_arena *arena; // for the change and the reason
    draft_files *files;
    os_dir parent; // OS_NONE if that is gone
    os_status now;
    uint64_t version; // for a merged file
} rebase_site;

// Whether a commit would take what is there for the baseline.
bool rebase_is_needless(const rebase_site *site, const sb_change *change);
// The change is good only if the result is not MERGE_CONFLICT. The caller has made sure that the workspace's
// entry is not hidden.
SB_RESULT rebase_change(const rebase_site *site, sb_change *change, sb_merge_item *item);
