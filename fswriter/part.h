// Committing part of a draft, and what is left of the draft afterwards.
#pragma once

#include "fswriter/pass.h"

typedef struct {
    change_list changes; // one of only some hunks has a version of its own, with those applied
    bool whole;
} draft_part;

SB_RESULT part_choose(sb_arena *arena, const sb_draft *draft, os_dir workspace,
                      const sb_commit_draft *request, draft_part *part);
bool part_is_of_hunks(const sb_draft *draft, const sb_change *chosen);
// Removes the files that part_choose made, however the commit ended.
void part_tidy(const sb_draft *draft, const draft_part *part);

// After COMMIT: the committed paths leave the draft, which goes if nothing is left. It can be repeated.
SB_RESULT part_settle(const sb_pass *pass);
