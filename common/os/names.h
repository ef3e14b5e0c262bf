// How this system spells paths. Portable code has `/` between components everywhere: "/home/me" on
// Linux, and "C:/Users/me" on Windows.
#pragma once

#include "common/base/memory.h"

// The size of the "/" or "C:/" that an absolute path starts with; 0 for a relative path.
size_t os_root_size(const char *path);
// A path as a person or another program wrote it, in the portable spelling.
const char *os_path_from_user(sb_arena *arena, const char *path);
// Why other programs could not use a file of this name, completing "the name ..."; or NULL.
const char *os_name_flaw(const char *name, size_t size);
// The same text for all names that the system takes to be one. It may be `text` itself.
const char *os_fold_case(sb_arena *arena, const char *text);
