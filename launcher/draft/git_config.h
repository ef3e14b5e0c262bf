// The little that the drafter reads of git's configuration. Git itself is never run outside a sandbox.
#pragma once

#include "common/store/site.h"

typedef struct {
    const char *config; // for a run: their name and address, and a few harmless preferences
    bool signs;
    sb_bytes ignore; // their global ignore file
} git_caller;

// It reads the caller's home, so call it before confinement.
git_caller git_config_of_caller(sb_site *site);

typedef struct {
    const char *hooks; // the workspace path that core.hooksPath names, or NULL
    bool signs;
} git_repository;

git_repository git_config_of_workspace(sb_arena *arena, os_dir workspace, const char *workspace_path);
