// Most of a repeated survey is one status call for each directory, and most directories are leaves. In a
// large tree those are checked first, on every core.
#pragma once

#include "launcher/draft/survey.h"

// Marks as quiet those of a cached tree that are unchanged.
void survey_check_leaves(os_dir workspace, survey_dir *cached);
