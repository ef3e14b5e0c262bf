// Turns what a run left in its draft into a change set. Every process of the run must be dead.
#pragma once

#include "launcher/draft/drafter.h"

// Fills in the draft's changes, and its header's counts and notes. Its content is left readable.
SB_RESULT seal(const sb_site *site, open_run *run);
// Whether it is a symlink to something hidden, or out of what the run could read.
bool seal_holds_link(const sb_site *site, const open_run *run, const sb_change *change);
// What holds for its path because a held or denied name leads there.
rule_verdict seal_verdict_of_links(const open_run *run, const sb_change *change);
// Whether the change, one of `changes`, makes or configures a git repository that is not called .git.
bool seal_arms_bare_repository(const sb_survey *survey, change_list changes, change_list earlier,
                               const sb_change *change);
