// What an entry of a policy's `filesystem` lists stands for: patterns over the workspace, and host paths.
#pragma once

#include "common/store/site.h"
#include "common/wire/messages.h"

// What the list has to be and this entry is not; else NULL. A pattern that silently matched nothing would
// leave open what its author believes to be closed.
const char *policy_path_flaw(sb_arena *arena, const sb_site *site, const char *entry);

// Each adds one entry of its list, and borrows the text.
void policy_deny_read(sb_arena *arena, const sb_site *site, const char *entry, sb_policy *policy);
void policy_allow_read(sb_arena *arena, const sb_site *site, const char *entry, sb_policy *policy);
void policy_deny_write(sb_arena *arena, const sb_site *site, const char *entry, sb_policy *policy);
