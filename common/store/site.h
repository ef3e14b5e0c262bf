// Where a role works: the state root and, if it has one, the workspace.
#pragma once

#include "common/os/file.h"

#define AREA_DRAFTS "drafts"
#define AREA_TRANSACTIONS "transactions"
#define AREA_JOURNAL "journal"
#define AREA_CACHE "cache"

// See common/git/second_root.h. Without one, the texts are NULL.
typedef struct {
    os_dir dir;
    const char *path;
    const char *id;
    const char *own;     // the workspace path of this worktree's own git directory
    const char *refusal; // why the `.git` file was not followed
} site_git_root;

// The paths are real ones. Without a workspace, its path and id are "".
typedef struct {
    sb_arena arena;
    const char *home;
    const char *state_path;
    os_dir state;
    const char *workspace_path;
    const char *workspace_id; // from its identity: it survives a move, and a copy has another
    os_dir workspace;
    site_git_root git_root;
    sb_texts caller_configs; // the workspace paths that are part of the caller's own git configuration
    sb_texts caller_hooks;   // what core.hooksPath is set to there
} sb_site;

// Takes a role's command line: STATE_ROOT WORKSPACE HOME. Creates the state root, but only after
// refusing any pair that would put it in a run's view.
SB_RESULT site_open(int argc, char **argv, sb_site *site);
// The same, for a role that cannot do without a workspace.
SB_RESULT site_open_workspace(int argc, char **argv, sb_site *site);
// One of the state root's directories, created if missing.
SB_RESULT site_area(const sb_site *site, const char *name, os_dir *area);
// Opens a directory, creating it durably if it is missing.
SB_RESULT site_subdirectory(os_dir parent, const char *name, os_dir *dir);
// SB_WORKSPACE_REPLACED if its path, or its second root's, now leads elsewhere.
SB_RESULT site_check_workspace(const sb_site *site);
// SB_STATE_ROOT if the directory that is mounted at this path of the workspace holds the state root.
SB_RESULT site_check_mount(const sb_site *site, os_dir mounted, const char *path);
SB_RESULT site_identify(sb_arena *arena, os_dir workspace, const char **id);
SB_RESULT site_refuse_inside_sandbox(void);
// The real path of as much of an absolute path as exists, followed by the rest.
const char *site_resolve(sb_arena *arena, const char *path);
