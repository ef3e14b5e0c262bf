// What the parts of the copy back end do for each other.
#pragma once

#include "launcher/draft/copy/copy.h"

// Replaces the index by one of what the run is to see. The view gets exactly those directories, and loses
// every other name.
SB_RESULT copy_shape(sb_copy *copy, const copy_source *source);
// Copies each file and link that is missing or out of date, and gives directories their modes and times.
SB_RESULT copy_refresh(sb_copy *copy, const copy_source *source);

// reports.c: what the watch says of the view, so that a harvest need not look everywhere.
void reports_take(sb_copy *copy);
// Whether nothing can have happened in the folder since the reports were last forgotten.
bool reports_clear(const sb_copy *copy, const copy_folder *folder);
// Drops those that our own work has caused.
void reports_skip(const sb_copy *copy);
void reports_forget(sb_copy *copy);
void reports_stop(const sb_copy *copy, copy_folder *folder);
