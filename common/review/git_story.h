// What the changes to a git directory amount to, such as "2 commits on main, new tag v1".
#pragma once

#include "common/store/draft_files.h"

#define GIT_NO_STORY "git's bookkeeping"

const char *git_story(sb_arena *arena, const sb_site *site, draft_files *files, change_list changes,
                      const char *directory);
