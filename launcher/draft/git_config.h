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
// Whether the workspace's own configuration asks for signed commits.
bool git_config_signs(os_dir workspace);
