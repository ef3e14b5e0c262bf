// File systems that are mounted in the workspace. Each that a pass touches gets slots of its own, and the
// pass's record names it by its path and the identity of its top directory.
#pragma once

#include "fswriter/pass.h"

// Sets the record's mounts. Those of the transaction's earlier pass must still be the same directories.
SB_RESULT mounts_find(sb_pass *pass);
// Adds a slot root for each of the record's mounts, without a directory if it is gone or is another.
SB_RESULT mounts_open(sb_pass *pass);
// Sets `out_of_reach` where a path no longer leads into the file system that the record says.
void mounts_mark_moved(sb_pass *pass);
// For a pass that has opened up directories, behind which mounts_find could not look.
SB_RESULT mounts_confirm(sb_pass *pass);
// Refuses what cannot be done to a mount point.
SB_RESULT mounts_check_target(const sb_operation *op, const os_status *now);
