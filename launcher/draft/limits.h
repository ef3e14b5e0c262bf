// The limits on a draft's size. A denial without a code means that none is passed.
#pragma once

#include "common/store/draft.h"
#include "launcher/draft/copy/copy.h"

typedef struct {
    uint64_t entries;
    uint64_t bytes;
} draft_usage;

// Counts one more entry.
sb_denial limits_count(sb_arena *arena, const sb_policy *policy, draft_usage *usage, uint64_t size);
SB_RESULT limits_refuse(const sb_denial *denial);
// While the command still runs: counts what it can reach of the content, or has changed in its copy.
sb_denial limits_measure(sb_arena *arena, const sb_draft *draft, const sb_copy *copy);
