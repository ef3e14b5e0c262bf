// Pairs deleted files with created ones: first those with the same bytes, then texts that are at least half
// the same. The work is bounded, and what is past the bound stays a deletion and a creation.
#pragma once

#include "common/review/review.h"

void renames_find(draft_files *files, change_list changes, review_note *notes);
