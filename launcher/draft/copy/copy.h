// The view as a private copy of the workspace, for where no overlay can be mounted. A copy is kept between
// runs: filling brings it up to date, and harvesting moves what the run changed into the draft.
//
// 1. A copy has one user at a time, who holds the lock on its directory.
// 2. Its index is in place only while every entry of the view is as the index says. Without one, or after
//    a restart of the machine, the view is thrown away.
// 3. Nothing that a run touched stays: files leave with the harvest, and directories are reset.
#pragma once

#include "common/store/change_set.h"
#include "launcher/draft/copy/index.h"
#include "launcher/draft/survey.h"

// What earlier runs changed in a draft, and the directory that has its files at their paths.
typedef struct {
    change_list changes;
    os_dir content;
} copy_base;

// What a view is made of.
typedef struct {
    const sb_site *site;
    const sb_survey *survey;
    copy_base base;
    uint64_t
        edition;  // the same number again promises that no change was reported in between; 0 promises nothing
    bool lasting; // more runs will follow, which makes watches worth their price
} copy_source;

// What the harvest could not move out of one directory: OS_ABSENT for a removed name, or OS_SPECIAL.
typedef struct {
    const char *path;
    os_entries entries;
} copy_leavings;

typedef struct sb_copy {
    struct sb_copy *next;
    sb_arena arena;
    const char *path; // of the view
    const char *name;
    os_dir dir; // holds the view and the index
    os_dir view;
    copy_index index;
    bool whole;            // the view is as the index says
    bool has_shared_files; // they can be written through other names, unreported
    uint64_t edition;
    int64_t start;                   // that of the survey that it was last compared with
    int64_t filled;                  // what the run changes gets this ctime or a later one
    const char *left_out;            // a note about what could not be copied, or NULL
    sb_texts packages;               // the outermost directories of installed packages
    SB_LIST(copy_leavings) leavings; // in tree order

    os_handle watch;
    sb_buffer reported; // a byte for each watch's number
    bool anywhere;      // the reports do not say where to look
} sb_copy;

// The copies that this process has released, and still knows all about unless another has used them since.
typedef struct {
    os_dir cache;
    sb_copy *resting;
} copy_store;

// Brings it up to date. Given NULL, takes one that no other run is using; that has to be released even if
// this fails. The view keeps its identity unless it had to be thrown away.
SB_RESULT copy_fill(copy_store *store, const copy_source *source, sb_copy **filled);
// From now on a command may change the view.
void copy_lend(sb_copy *copy);
// Once the command is dead. `content` is the draft's, and empty.
SB_RESULT copy_harvest(sb_copy *copy, os_dir content);
// Adds the harvest's leavings to a listing of the content, and keeps it in order.
void copy_add_leavings(sb_arena *arena, const sb_copy *copy, const char *path, os_entries *entries);
// Whether the run did not get to see this file of the workspace. Both accept NULL as the copy.
bool copy_left_out(const sb_copy *copy, const char *path);
// A link that names the view by its own path means the workspace.
const char *copy_meant_target(sb_arena *arena, const sb_copy *copy, const char *workspace,
                              const char *target);
// Keeps it for another run if it is whole. Leaves NULL behind, and accepts it.
void copy_release(copy_store *store, sb_copy **released);
void copy_store_release(copy_store *store);
