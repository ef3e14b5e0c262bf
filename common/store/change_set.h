// What a run changed, the same for every back end: operations in tree order, each with its baseline.
#pragma once

#include "common/os/file.h"
#include "common/wire/messages.h"

typedef SB_LIST(sb_change) change_list;

// Gives the set its name in one step, so that a draft is either unsealed or whole. Flushes nothing.
SB_RESULT change_set_write(os_dir draft, const sb_draft_header *header, change_list changes);
// With no `changes`, reads only the header. SB_NOT_FOUND if the draft is not sealed. SB_DAMAGED
// unless every path is valid and in order.
SB_RESULT change_set_read(sb_arena *arena, os_dir draft, sb_draft_header *header, change_list *changes);
SB_RESULT change_set_exists(os_dir draft, bool *exists);
SB_RESULT change_set_flush(os_dir draft);
// From here on the draft is unsealed, and so no longer open.
SB_RESULT change_set_remove(os_dir draft);

// NULL if the set has no change of that path.
sb_change *change_find(change_list changes, const char *path);
sb_change_info change_describe(const sb_change *change);
// Whether a stored pair of states is one that a commit can act on.
bool change_is_sound(const sb_file_state *before, const sb_file_state *after);
