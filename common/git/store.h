// Git's object store only grows: anything in it may be needed by a ref that we know nothing of.
#pragma once

#include "common/wire/messages.h"

// What a set of changes makes of a path; NULL if it leaves that alone.
typedef const sb_file_state *(*git_outcome)(const void *changes, const char *path);

// Whether the path is part of an object store that is still there after the changes.
bool git_store_keeps(const char *path, git_outcome outcome, const void *changes);
// Whether they remove the repository whose git directory this is.
bool git_repository_goes(const char *directory, git_outcome outcome, const void *changes);
