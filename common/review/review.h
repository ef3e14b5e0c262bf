// The facts that make a list of changes read well. Every host shows the same ones, and none of them
// changes what a commit does.
#pragma once

#include "common/store/draft_files.h"
#include "common/wire/channel.h"

typedef struct {
    // The other half of a rename, which stays one deletion and one creation.
    const sb_change *partner;
    unsigned similarity; // per cent; 100 only for the same bytes
    // The directory whose one line stands for this change: a git directory, or one with ignored files.
    // NULL for what has to be shown, as deletions and held, hidden and denied paths always do.
    const char *fold;
    const char *fold_summary; // that line, on the fold's first change
    bool fold_is_gits;
} review_note;

// A note for each change.
review_note *review_changes(sb_arena *arena, const sb_site *site, draft_files *files, change_list changes);
sb_change_info review_describe(const sb_change *change, const review_note *note);
// Sends a change_info for each. `binary` is looked into only for lists short enough to be read.
SB_RESULT review_send(sb_channel *peer, const sb_site *site, os_dir draft, change_list changes);
