// What a workspace path is to git, by its name alone.
#pragma once

#include "common/base/memory.h"

#define GIT_DIR ".git"
// How a `.git` file starts.
#define GIT_POINTER "gitdir: "

// What follows the first `.git/` component; NULL if the path is in no git directory.
const char *git_inner_path(const char *path);
// For an object, a pack or a directory on the way to them: the size of the git directory's path. Else 0.
size_t git_store_owner(const char *path);
bool git_is_index(const char *path);
// By the names that people give to configurations and to the files that those include.
bool git_is_config_name(const char *name);
// Any other stranger at the top of a `.git` may be an included one too.
bool git_is_config(const char *path);
// The end of the path from `refs/` on, if it lies there; else NULL.
const char *git_ref_name(const char *path);
// Where `git pull` records its arguments. The case may have been folded.
bool git_is_reflog(const char *path);
// For a directory with reflogs of remotes, tags and the like: the directory of those refs. Else NULL.
const char *git_fetched_refs_of_logs(sb_arena *arena, const char *directory);
bool git_is_lock(const char *path);
// Whether a directory of this name, at the top of a git directory, is one that git makes.
bool git_is_own_directory(const char *name);
// For git's own bookkeeping, which neither runs nor redirects anything: the size of the path of the git
// directory that has the refs and objects. Else 0.
size_t git_bookkeeping_owner(const char *path);
