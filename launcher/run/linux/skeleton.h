// The part of a sandbox's root that is the same for every run.
#pragma once

#include "common/base/error.h"

// Until skeleton_enter, the working directory is a private tmpfs that holds these. A command can
// reach only the first.
#define SKELETON_ROOT "root"
#define SKELETON_DRAFTS "drafts"
#define SKELETON_EMPTY "empty"
#define SKELETON_LAYERS "layers"

// Makes the host's tree read-only but for the drafts, and builds the new root beside it.
SB_RESULT skeleton_build(const char *drafts);
SB_RESULT skeleton_enter(void);
