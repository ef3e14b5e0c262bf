// Emptying a large draft on several threads. Removing a directory may wait for the disk, and each has its
// own lock, so one thread takes several times as long.
#pragma once

#include "common/store/draft.h"

// Removes as much of the content as it can find by the draft's changes. The caller removes the rest.
void draft_thin_content(const sb_draft *draft);
