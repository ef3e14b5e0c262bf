// The first few names that were reported since a walk. They tell a change from a file that only came and
// went, as git's lock does whenever a prompt or an editor asks for the status.
#pragma once

#include "launcher/draft/survey.h"

enum { HEARD_MAX = 8, HEARD_NAME_MAX = 255 };

typedef struct {
    size_t count; // past HEARD_MAX, anything may have changed
    struct {
        int watch;
        char name[HEARD_NAME_MAX + 1];
    } items[HEARD_MAX];
} heard_names;

// "" is the directory itself.
void heard_add(heard_names *heard, int watch, const char *name);
// Whether none of them was there before, none is now, and no other has gone.
bool heard_only_in_passing(const heard_names *heard, const sb_survey *before, const sb_survey *now);
