// The directories that core.hooksPath names, wherever it is set and in a repository at any depth.
#pragma once

#include "launcher/draft/survey.h"

// Starts as {arena, site, survey}.
typedef struct {
    sb_arena *arena;
    const sb_site *site;
    const sb_survey *survey;
    sb_texts found;       // workspace paths: those directories, and where the links in them lead
    const char *previous; // the last path that was asked about
} hook_search;

// Adds those of the repositories that the path lies in. In tree order, each of them is read once.
void hooks_search_above(hook_search *search, const char *path);
