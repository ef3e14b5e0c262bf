// Chooses the changes that one line can stand for, and words that line.
#pragma once

#include "common/review/review.h"

void folds_find(sb_arena *arena, const sb_site *site, draft_files *files, change_list changes,
                review_note *notes);
