// A draft's changes, for a person.
#pragma once

#include "common/wire/messages.h"
#include "host/core/output.h"

// In tree order.
typedef SB_LIST(sb_change_info) change_infos;

void summary_show_change(sb_output *out, const sb_change_info *change);
// At most about thirty lines, however many changes there are. Bulk is folded by directory, but never
// so that deletions or held, hidden or denied paths go unmentioned.
void summary_show(sb_output *out, change_infos changes);
