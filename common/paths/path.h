// Paths as bytes with `/` between components. A workspace's root is "".
#pragma once

#include "common/base/memory.h"

#define PATH_RESERVED_PREFIX ".ycode-sandbox-"

// Relative, with no empty, `.`, `..` or reserved component.
bool path_is_valid(const char *path);
// Ours, or of no use to other programs on this system.
bool path_name_is_reserved(const char *name);
// What os_name_flaw has against the first component that it minds; else NULL.
const char *path_flaw(const char *path);
bool path_is_absolute(const char *path);
// "/", or a drive's "C:/".
bool path_is_root(const char *path);
// Where a path that a person or another program wrote leads from a directory.
const char *path_follow(sb_arena *arena, const char *directory, const char *written);
const char *path_name(const char *path);
size_t path_parent_size(const char *path);
const char *path_parent(sb_arena *arena, const char *path);
const char *path_join(sb_arena *arena, const char *directory, const char *name);
// What follows `directory` in `path`: "" if they are equal, and NULL if it lies elsewhere.
const char *path_below(const char *directory, const char *path);
// Tree order: a directory, then all that is in it, then its next sibling.
int path_compare(const char *a, const char *b);
// An absolute path without `.`, `..` and doubled or trailing slashes. Links are not looked at.
const char *path_tidy(sb_arena *arena, const char *path);

// For walks: adds a component, and returns the size to go back to.
size_t path_push(sb_buffer *path, const char *name);
