// Lists of gitignore patterns. Matching takes polynomial time whatever the pattern.
#pragma once

#include "common/base/memory.h"

// Starts as {0}.
typedef SB_LIST(struct pattern) pattern_list;

typedef enum { PATTERN_SILENT, PATTERN_MATCHES, PATTERN_NEGATED } pattern_verdict;

// Adds every line of a .gitignore file. A BOM and CRLF line ends make no difference.
void patterns_add_lines(sb_arena *arena, pattern_list *list, sb_bytes text);
// Adds one pattern.
void patterns_add(sb_arena *arena, pattern_list *list, const char *line);
// The pattern that matches this workspace path and no other.
const char *pattern_of_path(sb_arena *arena, const char *path);
// False if it has an open bracket, an unknown class or a last backslash, or is empty. As in git, such
// a pattern matches nothing.
bool pattern_is_well_formed(const char *line);

// What the last pattern that fits says about this path itself; the caller asks about its parents.
// The path is relative to the directory that the list belongs to.
pattern_verdict patterns_match(const pattern_list *list, const char *path, bool is_directory);
// The pattern, as it was written, that gives PATTERN_MATCHES; else NULL.
const char *patterns_find(const pattern_list *list, const char *path, bool is_directory);
