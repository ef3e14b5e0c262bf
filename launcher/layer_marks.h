// How an overlay's layer marks removed names and replaced directories, for those who copy one.
#pragma once

#include "common/os/dir.h"

// A copy_hook that keeps them, and other special entries. It needs no context.
SB_RESULT layer_copy_marks(void *context, os_dir from, os_dir to, const char *name, const os_status *status);
