// Reading a Windows environment, whose names ignore case.
#pragma once

#include "common/base/error.h"

// In the order that Windows keeps them in. Each is a name, or NAME=VALUE.
int environment_compare(const char *a, const char *b);
// NULL if it is missing.
const char **environment_entry(sb_texts variables, const char *name);
// "" if it is missing.
const char *environment_find(sb_texts variables, const char *name);
// The entries of a value such as PATH's, without quotes and empty ones.
sb_texts environment_split(sb_arena *arena, const char *value);
// The real path of such an entry. NULL if it is missing, relative, or on the network, which may take long to
// answer and which no run can reach.
const char *environment_local_path(sb_arena *arena, const char *entry);
