// Decides which surveyed entries are hidden: by name, by content, as another name of a hidden file,
// as the target of a hidden symlink, or as a file with credentials that a git configuration includes.
#pragma once

#include "launcher/draft/survey.h"

typedef struct {
    sb_survey *survey;
    const sb_site *site;
    SB_LIST(uint64_t) shared;   // inodes of hidden files that may have other names
    sb_texts loose_includes;    // those of a configuration that git is not known to read
    SB_LIST(rule_target) links; // symlinks that some rule is about
} secret_search;

// For each directory, while it is open.
SB_RESULT secrets_inspect(secret_search *search, survey_dir *dir, os_dir handle, const char *path);
// Fills in the survey's `hidden`, what is foreign, `included` and `targets`.
SB_RESULT secrets_conclude(secret_search *search);
// Relative to the workspace.
const char *secrets_path_of(sb_arena *arena, const survey_dir *dir);
