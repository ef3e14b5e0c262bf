// Rebuilds a directory of the view in the draft's own layer, under the same name.
#pragma once

#include "common/os/dir.h"

// After a failure, what was moved is moved back.
SB_RESULT lift_directory(os_dir parent, const char *name);
