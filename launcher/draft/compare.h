// Walks a draft's content beside the survey and the workspace, and lists every difference.
#pragma once

#include "launcher/draft/drafter.h"

// What was left out of the change set, or altered on the way in.
typedef struct {
    uint64_t count;
    const char *first;
} seal_tally;

typedef struct {
    seal_tally special, reserved, privileged, git_objects, git_locks, git_worktrees;
    bool root_mode;
} seal_remarks;

// Adds to the draft's changes in tree order, with `hidden` set where a surveyed secret is in the way
// and `held` where a new file holds one.
SB_RESULT compare_trees(const sb_site *site, open_run *run, seal_remarks *remarks);
