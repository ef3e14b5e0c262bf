// While a draft waits, its paths can gain other names: a symlink or a hard link from a hidden, held or
// denied one. Rules follow what a name leads to, so a commit looks for those again.
#pragma once

#include "common/paths/rules.h"
#include "common/store/draft.h"

typedef struct {
    const char *path;
    rule_verdict verdict;
} alias_target;

typedef struct {
    SB_LIST(alias_target) targets; // of symlinks
    SB_LIST(uint64_t) inodes;      // of hidden files with several names
} alias_set;

// By the draft's own policy, and by the one given to the commit.
SB_RESULT aliases_find(sb_arena *arena, const sb_site *site, const sb_draft *draft, const sb_policy *given,
                       alias_set *found);
rule_verdict aliases_judge(const alias_set *aliases, const sb_change *change);
