// What a run changed, the same for every back end: operations in tree order, each with its baseline.
#pragma once

#include "common/store/records.h"

#define CHANGE_SET_NAME "changes"

typedef SB_LIST(sb_change) change_list;
typedef SB_LIST(const sb_change *) change_refs;

// Gives the set its name in one step, so that a draft is either unsealed or whole. Flushes nothing.
SB_RESULT change_set_write(os_dir draft, const sb_draft_header *header, change_list changes);
// With no `changes`, reads only the header. SB_NOT_FOUND if the draft is not sealed. SB_DAMAGED
// unless every path is valid and in order.
SB_RESULT change_set_read(sb_arena *arena, os_dir draft, sb_draft_header *header, change_list *changes);
// The same in two steps, for a set that goes on after `end` (common/store/checkpoints.h).
SB_RESULT change_set_open(os_dir draft, os_file *file, record_reader *reader);
SB_RESULT change_set_read_first(sb_arena *arena, record_reader *reader, sb_draft_header *header,
                                change_list *changes, uint64_t *end);
SB_RESULT change_set_exists(os_dir draft, bool *exists);
SB_RESULT change_set_flush(os_dir draft);
// From here on the draft is unsealed, and so no longer open.
SB_RESULT change_set_remove(os_dir draft);

void changes_sort(change_list changes);
// NULL if the set has no change of that path.
sb_change *change_find(change_list changes, const char *path);
// The changes at and beneath a path are those from the first of these up to the second.
size_t change_position(change_list changes, const char *path);
size_t change_position_past(change_list changes, const char *path);
// Whether there is a change at or beneath the path that is not withheld.
bool changes_reach(change_list changes, const char *path);
// The paths directly in a directory of which that is true.
sb_texts changes_children(sb_arena *arena, change_list changes, const char *directory);
// Whether both leave the same thing at their path, and in the case of a file the same version.
bool change_has_same_outcome(const sb_change *one, const sb_change *other);
// Whether a stored change is valid, and in order after the path before it.
bool change_may_follow(const char *previous, const sb_change *change);
sb_change_info change_describe(const sb_change *change);
// Whether a stored pair of states is one that a commit can act on.
bool change_is_sound(const sb_file_state *before, const sb_file_state *after);
