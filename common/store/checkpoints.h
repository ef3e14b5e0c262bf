// A draft's history. Its change set is a log: each checkpoint adds the changes that it alters and then a
// header, so one append takes the draft from one revision to the next, and none rewrites the rest.
#pragma once

#include "common/store/draft.h"

// Reads the checkpoints that were added since the draft was read. SB_STALE_APPROVAL if it is no longer
// the same log. A torn last checkpoint did not happen.
SB_RESULT checkpoints_catch_up(sb_arena *arena, sb_draft *draft);
// For draft_read.
SB_RESULT checkpoints_read(sb_arena *arena, sb_draft *draft, bool with_changes);

// The next checkpoint's header, for the caller to add to.
sb_draft_header checkpoint_next(sb_arena *arena, const sb_draft *draft, unsigned cause);
// Adds a checkpoint, durably unless it alters nothing. The caller holds the draft's lock, and has flushed
// every file that `altered` names. That is in tree order, and lives in the arena, as does the header.
SB_RESULT checkpoint_add(sb_arena *arena, sb_draft *draft, sb_draft_header header, change_list altered);

// What the checkpoints from `first` to `last` alter: the latest word on each path, in tree order.
change_refs checkpoints_altered(sb_arena *arena, const sb_draft *draft, size_t first, size_t last);
change_list checkpoint_changes(sb_arena *arena, const sb_draft *draft, size_t number);
// A run's or a merge's changes, each from what the draft showed before it.
change_list checkpoint_effect(sb_arena *arena, const sb_draft *draft, size_t number);
// The same for one change. `prior` is the draft's earlier change of that path, or NULL.
sb_change change_effect(const sb_change *change, const sb_change *prior);

// `text` is a number as a person gave it.
SB_RESULT checkpoint_find(const sb_draft *draft, const char *text, size_t *number);
// Unless `checkpoint` is "", puts its effect and its header in place of the draft's.
SB_RESULT checkpoint_narrow(sb_arena *arena, sb_draft *draft, const char *checkpoint);
// How far the content has followed the log; all zeros if that was never recorded.
sb_layer_mark checkpoints_followed(sb_arena *arena, const sb_draft *draft);
