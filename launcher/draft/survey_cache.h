// The last survey's listings, kept so that the next has only to check each directory's ctime. It is
// in this machine's byte order, never flushed, and simply ignored if anything about it is off.
#pragma once

#include "launcher/draft/survey.h"

// The root of the cached tree, which lives as long as the survey; NULL if there is none to use.
survey_dir *survey_cache_load(sb_survey *survey, os_dir cache, const char *workspace_id,
                              const char *fingerprint);
SB_RESULT survey_cache_save(const sb_survey *survey, os_dir cache, const char *workspace_id,
                            const char *fingerprint);
// What a cache has to match: the rules' fingerprint, and the second root if there is one.
const char *survey_cache_key(sb_arena *arena, const sb_site *site, const char *fingerprint);
