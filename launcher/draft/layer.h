// What the drafter has to know of the view's back end: which one a run gets, how a draft's content marks what
// was removed, how a copy shows a change, and what else a run could see.
#pragma once

#include "common/store/site.h"
#include "common/wire/messages.h"

struct sb_copy;

typedef struct {
    os_handle mounts;  // the system's list of them
    unsigned readings; // of that list
    bool no_overlay;   // for any workspace
    bool submounts;    // other file systems are mounted in this one
    bool mixed_clocks; // one of those may keep other time than the state root
    bool accepted;     // the last reading found no mount to refuse
} layer_facts;

// Call it before confinement.
layer_facts layer_examine(os_dir drafts);
// Brings the facts up to date, and says whether the view has to be a copy.
SB_RESULT layer_needs_copy(layer_facts *facts, const sb_site *site, os_dir cache, bool *needed);

// Lists a directory of a run's content, with the names that the run removed as OS_ABSENT. `copy` is the one
// that it was harvested from, or NULL.
SB_RESULT layer_list(sb_arena *arena, const struct sb_copy *copy, const char *path, os_dir dir,
                     os_entries *entries);
// Whether this special entry stands for a name that was removed.
SB_RESULT layer_is_removal(os_dir dir, const char *name, bool *removal);
// Makes such an entry in a named draft's content, for an overlay to be mounted on.
SB_RESULT layer_mark_removal(os_dir dir, const char *name);
// Whether this directory replaced the workspace's, rather than adding to it.
SB_RESULT layer_is_replacement(os_dir dir, bool *replacement);

// Which changes a command cannot make in this file system without its record showing them.
typedef enum { LAYER_RECORDS_NOTHING, LAYER_RECORDS_FILES, LAYER_RECORDS_ALL } layer_records;
layer_records layer_what_is_recorded(os_dir dir);
// That record: a number. Read `anew`, it stays the same until the next change and differs after it.
SB_RESULT layer_read_record(os_dir dir, const char *name, const os_status *status, bool anew,
                            uint64_t *record);
// Whether a later run may have this directory of the copy, which a run has touched or made again.
bool layer_can_reuse(os_dir parent, os_dir dir, bool replaced);
// For a view's root, or a directory of installed packages in it, while that is still empty.
SB_RESULT layer_admit_runs(const char *view_path, os_dir view, os_dir dir, bool packages);
// Drops what a run attached to a directory of the copy, and has it pass on what the original would, if there
// is one.
SB_RESULT layer_reset_directory(os_dir original, os_dir dir);
// As os_watch_add, and it also reports each file that is opened.
SB_RESULT layer_watch(os_handle watch, os_dir dir, int *number);
// Whether a run's right to a file would go with it if it were moved out of the view.
bool layer_grants_follow_files(void);

// Starts as {0}.
typedef struct {
    uint64_t free_bytes;
    int64_t due;
} layer_gauge;

// Whether to walk a running command's files now, to hold them against the limits. `dir` is beside them.
bool layer_should_measure(os_dir dir, const sb_policy *policy, layer_gauge *gauge);

// Whether an absolute path lies in the system directories that every run reads.
bool layer_shows_system_path(const char *path);
