// Part of a draft, chosen by path.
#pragma once

#include "common/store/draft.h"

// Each list holds workspace paths as a person gave them; a directory stands for all beneath it.
// Sets `chosen[i]` for the changes that `only` names, or if that is empty and `all` is set for every one,
// and then clears it for those that `except` names. A path that names no change is an error.
SB_RESULT selection_mark(const sb_draft *draft, sb_texts only, sb_texts except, bool all, bool *chosen);
// The same, to look at: leaves the draft with only those changes.
SB_RESULT selection_narrow(sb_arena *arena, sb_draft *draft, sb_texts only, sb_texts except);
// For a commit: a ref, reflog or index brings its repository's new objects, without which git would find
// it broken.
void selection_add_objects(change_list changes, bool *chosen);
// For a commit: a new entry brings its new parents, and a directory cannot go while an entry stays.
// With `backwards` the same for taking changes out of the draft, where old and new change places.
void selection_complete(change_list changes, bool *chosen, bool backwards);
