// Git's rules for a pass. docs/git.md has the reasons.
#pragma once

#include "fswriter/phases.h"

// The id of the second root if the draft's changes reach into it, else "".
const char *git_root_of_draft(const sb_draft *draft, change_list changes);
// Makes `.git` lead to the second root with this id, or with "" to nothing but the workspace's own entry.
SB_RESULT git_use_root(const sb_session *session, const char *id);

// Sets `skipped` where the entry would take something from an object store, or add what is there already.
SB_RESULT git_spare_object(const sb_pass *pass, parent_cursor *cursor, pass_entry *entry);
// Makes the present file the baseline, where it differs from the one expected in nothing that counts.
void git_accept_equivalents(sb_pass *pass);
// SB_CONFLICT names the locks that git holds in the git directories which the pass touches.
SB_RESULT git_check_locks(const sb_pass *pass);

bool git_restores_credentials(const pass_entry *entry);
// Fills the entry's slot with the run's configuration and the real one's credentials.
SB_RESULT git_stage_config(pass_worker *worker, const pass_entry *entry, os_file *staged);
