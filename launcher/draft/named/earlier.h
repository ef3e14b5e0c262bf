// What a named draft already changes, as its next run sees it.
#pragma once

#include "common/store/draft_files.h"

// NULL if the run sees the workspace's own entry there.
const sb_change *earlier_find(change_list earlier, const char *path);
// The change that decides what is at a path after the run: its own, else an earlier one, else NULL.
const sb_change *earlier_beneath(change_list own, change_list earlier, const char *path);
// Adds the names in a directory that the draft changes or leads through, as OS_ABSENT.
void earlier_add_names(sb_arena *arena, change_list earlier, const char *directory, os_entries *names);

// The run left `change->after` as `name` in `dir`, at a path that `prior` is about. Gives the change that
// path's first baseline, so that no later run can hide a conflict. `alters` is false if nothing is new.
SB_RESULT earlier_continue(draft_files *files, const sb_change *prior, os_dir dir, const char *name,
                           sb_change *change, bool *alters);
