// The little that the drafter reads of git's configuration. Git itself is never run outside a sandbox.
#pragma once

#include "common/os/dir.h"

// The last value of a key, as it is written there, or NULL. Give the names in lower case.
const char *git_config_value(sb_arena *arena, sb_bytes config, const char *section, const char *key);
typedef struct {
    const char *identity; // a configuration with only their name and address; "" if they have none
    bool signs;
} git_caller;

// It reads the caller's home, so call it before confinement.
git_caller git_config_of_caller(sb_arena *arena, const char *home);

typedef struct {
    const char *hooks; // the workspace path that core.hooksPath names, or NULL
    bool signs;
} git_repository;

git_repository git_config_of_workspace(sb_arena *arena, os_dir workspace, const char *workspace_path);
