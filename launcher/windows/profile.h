// AppContainer profiles. Each is an identity, with a directory and a registry key of its own.
#pragma once

#include "common/os/windows/native.h"

#define PROFILE_PREFIX "ycode-sandbox-"
// The `path` of a failure to create or delete one.
#define PROFILE_WORDS "an AppContainer profile"

// SB_ISOLATION unless this system has AppContainers that isolate.
SB_RESULT profile_check_system(void);
// It has no capability. A name that is in use is refused, so the identity is always fresh.
SB_RESULT profile_create(sb_arena *arena, const char *name, PSID *sid);
// It may be missing.
SB_RESULT profile_delete(const char *name);
