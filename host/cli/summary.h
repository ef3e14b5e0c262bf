// A draft's changes, for a person.
#pragma once

#include "common/wire/messages.h"
#include "host/core/output.h"

// In tree order.
typedef SB_LIST(sb_change_info) change_infos;

// "old => new", with the directories and the name that both share written once: "src/{a => b}/main.c".
const char *summary_rename(sb_arena *arena, const char *old, const char *new);
// What else there is to say of a change, after its name.
void summary_show_marks(sb_output *out, const sb_change_info *change);
void summary_show_change(sb_output *out, const sb_change_info *change);
// The same, but one line for both halves of a rename, and unless `all` for a whole fold.
void summary_show_in_list(sb_output *out, const sb_change_info *change, bool all);
// At most about thirty lines, however many changes there are. Bulk is folded by directory, but never
// so that deletions or held, hidden or denied paths go unmentioned.
void summary_show(sb_output *out, change_infos changes);
