// The phases of a pass, in their order. pass.c strings them together.
#pragma once

#include "common/base/digest.h"
#include "common/store/draft_files.h"
#include "fswriter/pass.h"

// ---- entries.c

pass_entry *pass_find(const sb_pass *pass, const char *path);
// The entry of its parent directory, if the pass has one.
pass_entry *pass_parent(const sb_pass *pass, const pass_entry *entry);
// Names every entry that has `conflicts`; SB_OK if none has.
SB_RESULT pass_conflicts(const sb_pass *pass);
// For a conflict that shows only after the check. Any thread may call it.
SB_RESULT entry_conflicts(const sb_pass *pass, const pass_entry *entry);
// Turns a name that has gone, or been taken, since the check into that conflict.
SB_RESULT lost_race(const sb_pass *pass, const pass_entry *entry, sb_error error);
bool are_siblings(const sb_operation *one, const sb_operation *other);
// Whether a status is of this inode, unedited as far as a status can tell, and opened up or not.
bool is_as_planned(const sb_file_state *state, const os_status *status);
// Whether nothing is lost by removing this name of it.
bool is_spare(const sb_file_state *state, const os_status *status);
// Opens a file and keeps writers from it. Leaves OS_NONE if it is gone or someone is writing it.
SB_RESULT hold_file(os_dir dir, const char *name, os_file *file, os_status *status, bool *leased);
SB_RESULT has_digest(os_file file, const sb_file_state *state, bool *same);
SB_RESULT is_empty_directory(os_dir dir, const char *name, bool *empty);

// Does the work for each entry, on several threads. Each has its own cursors.
typedef struct {
    sb_pass *pass;
    parent_cursor workspace;
    parent_cursor source;
    parent_cursor slots;
    draft_files files;
} pass_worker;

typedef sb_error (*entry_work)(pass_worker *worker, pass_entry *entry);
SB_RESULT pass_each(sb_pass *pass, unsigned threads, size_t batch, entry_work work);

// ---- pass.c

// Puts a plan, and the names that lead to it, on the disk.
SB_RESULT pass_write_plan(sb_pass *pass, const sb_operation *first, size_t count, size_t stride);

// ---- slots.c

const char *local_slots_name(sb_arena *arena, const sb_transaction *record);
bool slots_must_be_local(const sb_pass *pass);
// NULL for the workspace's own.
const slot_root *slot_root_of(const sb_pass *pass, const sb_operation *op);
// The directory that has this operation's slot. OS_NONE if recovery found none.
os_dir slots_of(const sb_pass *pass, const sb_operation *op);
// Both the store and the slots. The second opens what there is of the slots, for recovery.
SB_RESULT slots_make(sb_pass *pass);
SB_RESULT slots_open(sb_pass *pass);
void slots_close(sb_pass *pass);
SB_RESULT slots_flush(const sb_pass *pass);
// Both do nothing unless the slots are in reserved directories.
SB_RESULT local_slots_flush_names(const sb_pass *pass);
SB_RESULT local_slots_remove(const sb_pass *pass, bool with_content);

// ---- modes.c

// Whether some path has to be opened up before it can even be checked.
bool modes_hide_something(const sb_pass *pass);
// Those paths, as a plan of their own.
operation_list modes_of_closed_paths(const sb_pass *pass);
// `only_closed` is for before the check.
SB_RESULT modes_open(sb_pass *pass, bool only_closed);
SB_RESULT modes_finish(sb_pass *pass);
// For a rollback: opens up again what the pass may have closed, and afterwards restores what it opened.
SB_RESULT modes_reopen(sb_pass *pass);
SB_RESULT modes_restore(sb_pass *pass);

// ---- check.c

// Holds every entry against the workspace, and notes what is there now. SB_CONFLICT names every path
// that differs. Adds a passing entry for each read-only parent.
SB_RESULT pass_check(sb_pass *pass);

// ---- stage.c

// Fills the slots, and copies what cannot serve as its own undo copy.
SB_RESULT pass_stage(sb_pass *pass);

// ---- barriers.c

bool barrier_is_better_in_bulk(const sb_pass *pass);
// 1: both versions of everything, then the plan, then BEGIN. Takes the digests while the disk works.
SB_RESULT barrier_staged(sb_pass *pass);
// 2: every directory that a swap has touched.
SB_RESULT barrier_swapped(sb_pass *pass);
// 3: COMMIT.
SB_RESULT barrier_committed(sb_pass *pass);

// ---- swap.c

SB_RESULT pass_swap(sb_pass *pass);
// SB_CONFLICT if a displaced inode was written to after all, or a parent has moved.
SB_RESULT pass_recheck(sb_pass *pass);

// ---- rollback.c

// Puts one operation back as it was, whether or not it happened. Sets `conflicts` instead if that
// would destroy someone's work.
SB_RESULT rollback_entry(const sb_pass *pass, parent_cursor *cursor, pass_entry *entry);
// The same for all of them, durably.
SB_RESULT rollback_all(sb_pass *pass);

// ---- recover.c

// Rolls back a pass of this process after `cause`. It fails only if the workspace is not as it was.
SB_RESULT pass_abort(sb_session *session, const sb_transaction *record, sb_error cause);

// ---- settle.c

// Removes the slots of an aborted pass that still hold what it staged. `left` counts the others.
SB_RESULT settle_staged(sb_pass *pass, size_t *left);
// After COMMIT or ABORT: removes what is no longer needed, and records that.
SB_RESULT pass_settle(sb_pass *pass);
