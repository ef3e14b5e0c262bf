// Replaces a file of another owner or group, in the view, with a copy that is the caller's own.
#pragma once

#include "common/os/dir.h"

// Does nothing to a file that the overlay can change as it is. With `to_write`, nor to one that the
// caller may not write.
SB_RESULT adopt_file(os_dir dir, const char *name, bool to_write);
