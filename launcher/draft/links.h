// Where a symlink leads, in the workspace as it would be after a set of changes.
#pragma once

#include "common/store/change_set.h"
#include "common/store/site.h"

typedef struct {
    const sb_site *site;
    change_list changes;
    const sb_policy *policy; // without one, nothing outside counts as readable
    change_list earlier;     // beneath `changes`, in a named draft
} link_view;

typedef struct {
    const char *inside; // the workspace path at its end; NULL if that is outside, or if it loops
    bool escapes;       // it passes through, or ends at, something that a run could not read
    sb_texts passed;    // the workspace's links on the way
} link_end;

link_end link_follow(sb_arena *arena, const link_view *view, const char *path);
