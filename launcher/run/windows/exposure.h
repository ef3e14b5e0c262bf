// Which access lists have to change for a run to read a host path. Nothing can be denied to a container,
// so a directory that holds something hidden is granted entry by entry, around it.
#pragma once

#include "common/os/windows/native.h"
#include "common/store/site.h"
#include "common/wire/messages.h"

typedef struct {
    const char *path;
    bool tree; // with all below it, now and later
} exposure_part;

typedef SB_LIST(exposure_part) exposure_list;

// The real paths of the workspace, the state root and all that the policy or a name hides. SB_ISOLATION if
// every container can read one of them.
SB_RESULT exposure_find_hidden(sb_arena *arena, const sb_site *site, const sb_view_plan *plan,
                               sb_texts *hidden);
// Adds nothing for a path that is missing, readable already, or in the workspace or the state root.
SB_RESULT exposure_plan(sb_arena *arena, const sb_site *site, const char *path, sb_texts hidden,
                        exposure_list *parts);
SB_RESULT exposure_grant(exposure_list parts, PSID sid);
