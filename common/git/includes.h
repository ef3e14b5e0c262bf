// A git configuration may include a file of any name. That file is then a configuration too.
#pragma once

#include "common/store/site.h"

// What an included file is judged as, whatever its own name.
#define GIT_INCLUDED_NAME "config"

// Whether a RULE_SUSPECT file of this name is searched for includes.
bool git_may_include(const char *name);
// Adds the workspace paths that this one includes, at any depth and under any condition, unless they are
// listed already. They are where links lead, and need not exist.
void git_includes_add(sb_arena *arena, const sb_site *site, const char *config, sb_texts *included);
// Fills in the site's `caller_configs`. It reads the caller's home, so call it before confinement.
void git_includes_of_caller(sb_site *site);
