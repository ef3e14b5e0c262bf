// Turns what a run left in its draft into a change set. Every process of the run must be dead.
#pragma once

#include "launcher/draft/drafter.h"

// Fills in the draft's changes, and its header's counts and notes. Its content is left readable.
SB_RESULT seal(const sb_site *site, open_run *run);
// Whether the change, one of `changes`, makes or configures a git repository that is not called .git.
bool seal_arms_bare_repository(const sb_survey *survey, change_list changes, const sb_change *change);
