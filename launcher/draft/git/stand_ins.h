// Chooses the stand-ins for a survey's hidden paths.
#pragma once

#include "launcher/draft/survey.h"

// Fills in the survey's `stand_ins` and `stand_in_block`. Whatever cannot be read simply stays hidden.
void stand_ins_choose(sb_survey *survey, const sb_site *site, const sb_rules *rules);
// NULL if the path has none.
const stand_in *stand_ins_find(const sb_survey *survey, const char *path);
// As the baseline of a change: with a digest, and without an identity.
sb_file_state stand_in_state(sb_arena *arena, const stand_in *shown);
// Whether the file or symlink of that name, whose state is `after`, is still the stand-in.
SB_RESULT stand_in_is_unchanged(const stand_in *shown, os_dir dir, const sb_file_state *after, bool *same);

// Git writes a configuration's next version, credentials and all, into its lock file. So that name is hidden
// before it exists. The first gives all that a view has to hide, and the second tells of one path.
sb_texts stand_ins_hide_locks(sb_arena *arena, const sb_survey *survey);
bool stand_ins_hide_lock(const sb_survey *survey, const char *path);
