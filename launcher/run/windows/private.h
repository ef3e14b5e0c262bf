// A run's own directories, in its draft's scratch directory. What it writes there counts against its limits.
#pragma once

#include "common/store/draft.h"

#define PRIVATE_HOME DRAFT_CACHES "/home"
#define PRIVATE_TEMP DRAFT_CACHES "/temp"
#define PRIVATE_ROAMING PRIVATE_HOME "/AppData/Roaming"
#define PRIVATE_LOCAL PRIVATE_HOME "/AppData/Local"
// Read-only. The run gets copies of what it loads, so the installation's access lists stay as they are.
#define PRIVATE_TOOLS "tools"
#define PRIVATE_ADAPTERS PRIVATE_TOOLS "/adapters"
#define PRIVATE_CLIENTS PRIVATE_TOOLS "/bridge"

// The two at the top, empty, for the confinement to grant.
SB_RESULT private_begin(os_dir scratch);
SB_RESULT private_fill(os_dir scratch, const sb_view_plan *plan, const char *profile);
// Copies the files of a directory to a place in PRIVATE_TOOLS.
SB_RESULT private_add_tools(os_dir scratch, const char *directory, const char *place);
