// An overlay refuses to rename a directory that the workspace has. So the command's renames come to
// init first, which rebuilds such a directory in the draft and then lets the call go on. Init has no
// more rights than the command, so nothing depends on what it reads from the command being true.
#pragma once

#include "common/os/handle.h"

// In the command's process. OS_NONE where another supervisor already has the kernel's one listener;
// such renames then fail with EXDEV, as between two disks.
os_handle renames_intercept(void);
// In init, when the listener is readable.
void renames_serve(os_handle listener);
