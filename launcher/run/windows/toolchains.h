// An installed toolchain is granted once, to a capability of its own. One whose access list the caller
// cannot change, as Node's in Program Files, is copied into the state root instead.
#pragma once

#include "common/os/windows/native.h"
#include "common/store/site.h"

typedef struct {
    const char *path; // the one that was given, or its copy's
    PSID capability;  // NULL if it needs none
} granted_toolchain;

SB_RESULT toolchain_grant(sb_arena *arena, const sb_site *site, os_dir state, const char *path,
                          sb_texts hidden, granted_toolchain *granted);
