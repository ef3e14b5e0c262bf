// The little that the drafter reads of git's configuration. Git itself is never run outside a sandbox.
#pragma once

#include "common/os/dir.h"

// The last value of a key, as it is written there, or NULL. Give the names in lower case.
const char *git_config_value(sb_arena *arena, sb_bytes config, const char *section, const char *key);
// A configuration that holds only the caller's name and address; "" if they have none. It reads their
// home, so call it before confinement.
const char *git_config_identity(sb_arena *arena, const char *home);
// The workspace path that the repository's core.hooksPath names, or NULL.
const char *git_config_hooks(sb_arena *arena, os_dir workspace, const char *workspace_path);
