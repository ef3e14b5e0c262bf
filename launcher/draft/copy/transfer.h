// Taking an entry of a view, and all below it, into a draft.
#pragma once

#include "common/os/dir.h"

// It keeps its name, modes and times, and leaves the view. Special entries may be dropped.
SB_RESULT transfer(os_dir view, os_dir draft, const os_entry *entry);
// The same without renaming, so that the draft shares nothing with the view.
SB_RESULT transfer_by_copy(os_dir view, os_dir draft, const char *name);
