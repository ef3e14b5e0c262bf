// Holds a hidden file against the stand-in that a run changed in its place.
#pragma once

#include "common/os/file.h"
#include "common/store/tree.h"
#include "common/wire/messages.h"

// False if the file is too large to have a stand-in, or cannot be read.
bool git_load_small(os_file file, sb_buffer *content);
// Whether a run would be shown the same for this file as the change's baseline.
bool git_equals_stand_in(os_file file, const sb_change *change);
// Whether committing the change would destroy no secret.
bool git_stand_in_holds(parent_cursor *workspace, const sb_change *change);
