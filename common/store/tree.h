// Moving through directory trees of any depth with a bounded number of handles.
#pragma once

#include "common/os/dir.h"

// From now on, `.git` at the top of this one root leads into the branch, for every trail and cursor on that
// very handle. Both are borrowed. OS_NONE as the branch ends it. A role has one workspace, so one is enough.
void tree_graft(os_dir root, os_dir branch);
// Replaces both if the path is that of a grafted directory, or lies in it.
void tree_follow_graft(os_dir *root, const char **path);
// From now on this process's trails and cursors enter file systems that are mounted on the way.
void tree_cross_mounts(void);
// os_open_beneath, across a graft.
SB_RESULT tree_open(os_dir root, const char *path, os_dir *opened);
// How much of the path names the last mounted directory that it enters; 0 if none. It looks as far as it can.
size_t tree_find_mount(os_dir root, const char *path);

// The directories from a root down to the present one. Only the deepest few are open; the others are
// opened again on the way up, and must be the same directories.
typedef struct {
    sb_arena arena;
    os_dir root; // borrowed
    SB_LIST(struct trail_level) levels;
} dir_trail;

#define SCOPED_TRAIL __attribute__((cleanup(trail_release))) dir_trail

os_dir trail_top(const dir_trail *trail);
SB_RESULT trail_enter(dir_trail *trail, const char *name);
// Whether that name would lead across a graft.
bool trail_is_at_graft(const dir_trail *trail, const char *name);
// Of what trail_enter would enter.
SB_RESULT trail_status(const dir_trail *trail, const char *name, os_status *status);
SB_RESULT trail_leave(dir_trail *trail);
void trail_release(dir_trail *trail);

// Opens the parents of paths that come in tree order, once for each run of siblings.
typedef struct {
    os_dir root; // borrowed
    os_dir open;
    sb_buffer path;
} parent_cursor;

#define SCOPED_CURSOR __attribute__((cleanup(cursor_release))) parent_cursor

parent_cursor cursor_at(os_dir root);
// The handle is the cursor's own. SB_NOT_FOUND if the parent is missing or not a directory.
SB_RESULT cursor_parent(parent_cursor *cursor, const char *path, os_dir *parent);
// A missing parent gives OS_ABSENT and OS_NONE.
SB_RESULT cursor_status(parent_cursor *cursor, const char *path, os_dir *parent, os_status *status);
// Forgets the open handle, for when directories have moved.
void cursor_release(parent_cursor *cursor);

// `arrive` sees each entry, and says whether to go into it. `leave`, if set, follows a directory's last.
typedef struct {
    void *context;
    sb_error (*arrive)(void *context, os_dir dir, const os_entry *entry, bool *enter);
    sb_error (*leave)(void *context, os_dir dir, const char *name);
} tree_visitor;

// Starts with the named entry itself, whose kind it gives as OS_DIRECTORY without looking.
SB_RESULT tree_walk(os_dir dir, const char *name, const tree_visitor *visitor);
// Removes an entry of the state root and all below it, whatever their modes. It may be missing.
// It enters no mount.
SB_RESULT tree_remove(os_dir dir, const char *name);
