// Requests that look back in a draft, or revise it without a run. None touches the workspace.
#pragma once

#include "launcher/draft/drafter.h"

SB_RESULT drafter_list_checkpoints(const sb_call *call);
SB_RESULT drafter_rewind(const sb_call *call);
SB_RESULT drafter_drop(const sb_call *call);
// merge.c
SB_RESULT drafter_merge(const sb_call *call);

// Finds, locks and reads a draft of this workspace that no run is using.
SB_RESULT revise_begin(const sb_call *call, const char *id, const char *revision, sb_draft *draft);
// Adds the checkpoint and sends the draft's info. An unnamed draft goes with its last change.
SB_RESULT revise_end(const sb_call *call, sb_draft *draft, sb_draft_header header, change_list altered);
