// The syntax of git's configuration files.
#pragma once

#include "common/base/memory.h"

// Takes the first part off the text: a heading, or else a line with those that a backslash joins to it.
// A heading includes its line's end unless a setting follows it there.
sb_bytes git_config_next(sb_bytes *rest);
bool git_config_is_heading(sb_bytes part);

// The values of a key, in order, without quotes and comments. Give the names in lower case. A section
// that ends in a space stands for all its subsections.
sb_texts git_config_values(sb_arena *arena, sb_bytes config, const char *section, const char *key);
// The last of them, or NULL.
const char *git_config_value(sb_arena *arena, sb_bytes config, const char *section, const char *key);
