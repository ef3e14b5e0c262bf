// A pass is one attempt to commit, undo or redo. Each of its operations swaps a path in the workspace
// with a private slot, so the displaced inode is the undo copy.
//
// Invariants (docs/transactions.md has the reasons):
//  1. Nothing in the workspace changes before a plan that names the change is on the disk.
//  2. Nothing is swapped before both of its versions are on the disk, and BEGIN after them.
//  3. A pass only moves inodes of the workspace. It never writes into one and never unlinks one.
//  4. An inode is displaced only if it is the one that was checked, and that is checked again
//     after the swap and after the flush. Otherwise it is put back.
//  5. COMMIT is written only when every swap is on the disk, and reported only when it is itself.
//  6. Without COMMIT, a pass is rolled back. That reads only the plan and the two names of each
//     operation, so it can be interrupted and repeated.
//  7. A slot is removed only when the pass's end is on the disk, and only if it holds what the plan
//     says it does.
//  8. A failed flush is never repeated.
#pragma once

#include "common/base/digest.h"
#include "common/store/draft.h"
#include "fswriter/plan.h"

typedef struct pass_entry {
    sb_operation op;
    const sb_change *change;       // only in a commit
    const struct pass_entry *nest; // see nests.h
    const struct os_legacy *legacy;
    uint64_t parent_inode;
    int64_t parent_birth;
    uint32_t parent_mode;
    int64_t displaced_ctime;
    uint8_t (*digests)[SHA256_SIZE]; // room for the operation's two, which stays put when entries move
    bool new_parent;                 // this pass creates it
    bool source_copied;              // the `copied` of the pass that this one reverses
    bool was_skipped;                // and its `skipped`
    bool in_object_store;
    bool keeps_time;
    bool flushes_parent; // for itself and the siblings that follow
    bool conflicts;
    bool out_of_reach; // its path leads into another file system than it did, so recovery leaves it alone
} pass_entry;

// The second root, or a mount: a part of the workspace that no rename leaves.
typedef struct {
    const char *path;
    os_dir dir;   // OS_NONE if it is gone, or is another
    os_dir slots; // a reserved directory at its top
    bool is_mount;
} slot_root;

typedef struct {
    sb_session *session;
    sb_arena *arena;
    os_dir workspace; // borrowed
    sb_transaction record;
    SB_LIST(pass_entry) entries; // in tree order
    os_dir source;               // the draft's content, or the store of the pass that this one reverses
    sb_draft *draft;             // borrowed and locked; only in a commit, and not in its recovery
    bool keeps_draft;            // it is named, or only part of it is committed
    os_file baselines;           // the draft's
    os_dir store;                // this pass's directory in the state root
    os_dir slots;                // the store again, or a reserved directory in the workspace
    SB_LIST(slot_root) roots;    // with the latter, those that need slots of their own
    int64_t present;             // the time that it gives to files
    bool links_all;              // else the draft's small files are copied
    bool in_bulk;                // what it stages is flushed with the whole file system
    bool keeps_store;            // after its abort, since earlier versions are in there
    bool opened;                 // the journal may know of it
    bool planned;                // its plan is on the disk
} sb_pass;

#define SCOPED_PASS __attribute__((cleanup(pass_release))) sb_pass

sb_pass pass_new(sb_session *session, const sb_transaction *record);
void pass_release(sb_pass *pass);

// Applies the entries, all or none. SB_RECOVERY_REQUIRED is the only failure that may leave some.
SB_RESULT pass_run(sb_pass *pass);
// Ends the pass that the history's last record leaves open, if any: finishes tidying after it, or rolls
// it back. With `keep_current`, paths that cannot be rolled back stay as they are.
SB_RESULT pass_recover(sb_session *session, bool keep_current, sb_outcome *outcome);
