// An overlay refuses to rename a directory that the workspace has, and to change a file whose owner or
// group is not the caller's own. So such calls come to init first, which rebuilds the directory or the
// file in the draft and then lets the call go on. Init has no more rights than the command, so nothing
// depends on what it reads from the command being true.
#pragma once

#include "common/os/handle.h"

// In the command's process. Renames always come to init; with `writes`, so does every change to a file.
// OS_NONE where another supervisor already has the kernel's one listener: the overlay then refuses.
os_handle intercept_begin(bool writes);
// In init, when the listener is readable. False once no process is left that could call.
bool intercept_serve(os_handle listener);
