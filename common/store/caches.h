// The state root keeps a survey for each workspace, and cannot tell when a workspace is gone. So surveys
// expire: one that is still wanted only has to be taken again.
#pragma once

#include "common/os/dir.h"

// Gives the names of those that have not been written for two weeks, and unless `dry_run` removes them.
SB_RESULT caches_expire(sb_arena *arena, os_dir cache, bool dry_run, sb_texts *names);
// The same, unless it has been done in the last day.
SB_RESULT caches_expire_daily(os_dir cache);
