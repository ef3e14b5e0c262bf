// What the bridge and the file tools accept as a path, and how they refuse the rest.
#pragma once

#include "common/os/dir.h"

// "" and "." are the workspace itself. The result is spelled as the workspace has it.
SB_RESULT tool_path_take(sb_arena *arena, os_dir workspace, sb_bytes sent, const char **path);
// SB_DENIED for anything but a directory or a file with one name.
SB_RESULT tool_path_check_kind(const char *path, const os_status *status);
SB_RESULT tool_path_refuse_hidden(const char *path);
