// Moves within a draft. Landlock's first ABI refuses a rename to another directory, as if that were another
// file system. There these copy, and a crash can leave a file in both places, but never in neither.
#pragma once

#include "common/store/tree_copy.h"

// SB_NOT_FOUND if there is no such file, else SB_EXISTS if the new name is taken.
SB_RESULT move_file(os_dir from_dir, const char *from, os_dir to_dir, const char *to);
// The name has to be free there. A copy leaves special entries to the hook, which may be NULL.
SB_RESULT move_tree(os_dir from_dir, const char *name, os_dir to_dir, const copy_hook *hook);
