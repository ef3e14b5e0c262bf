// The limits on a draft's size. A denial without a code means that none is passed.
#pragma once

#include "common/store/draft.h"

typedef struct {
    uint64_t entries;
    uint64_t bytes;
} draft_usage;

sb_denial limits_passed(sb_arena *arena, const char *key, uint64_t limit);
// Counts one more entry.
sb_denial limits_count(sb_arena *arena, const sb_policy *policy, draft_usage *usage, uint64_t size);
SB_RESULT limits_refuse(const sb_denial *denial);
// While the command still runs: counts what it can reach of the content, or with a `copy` other than OS_NONE
// what it has changed there since that was `filled`. Git's packs that the workspace has too do not count.
// Where something else bounds the room, give OS_NONE as the workspace, and no pack counts.
sb_denial limits_measure_in(sb_arena *arena, const sb_draft *draft, os_dir workspace, os_dir copy,
                            int64_t filled);
