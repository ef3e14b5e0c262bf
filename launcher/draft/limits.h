// The limits on a draft's size, for either back end.
#pragma once

#include "common/store/draft_limits.h"
#include "launcher/draft/copy/copy.h"

// `copy` is NULL for an overlay.
static inline sb_denial limits_measure(sb_arena *arena, const sb_draft *draft, os_dir workspace,
                                       const sb_copy *copy)
{
    return limits_measure_in(arena, draft, workspace, copy ? copy->dir : OS_NONE, copy ? copy->filled : 0);
}
