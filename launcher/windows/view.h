// Who may use a kept copy of the workspace: a capability of its own, which each run in it is given.
#pragma once

#include "common/os/windows/native.h"

PSID view_capability(sb_arena *arena, const char *view);
// For the view itself, or for a directory of installed packages in it, which is read-only. It is quick while
// that is empty, or if it was done before.
SB_RESULT view_admit(const char *view, const char *directory, bool packages);
