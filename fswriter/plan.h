// What a pass stores in transactions/WORKSPACE_ID/ID.PASS: its plan, and an undo copy for each operation.
#pragma once

#include "fswriter/session.h"

#define PLAN_NAME "plan"

typedef SB_LIST(sb_operation) operation_list;

typedef struct {
    char text[24];
} slot_name;

slot_name slot_of(const sb_operation *op);
slot_name copy_of(const sb_operation *op);
// The one of the two that is the undo copy.
slot_name undo_copy_of(const sb_operation *op);
// False for a directory whose mode is all that changes, and for what is skipped or passing.
bool operation_swaps(const sb_operation *op);
// Whether it empties a name, or takes a directory from it. These are done first, innermost first.
bool operation_clears(const sb_operation *op);
// While a pass works, the owner may read every file and change every directory. The rest of a mode
// is set last.
uint32_t opened_mode(const sb_file_state *state);

const char *store_name(sb_arena *arena, const sb_transaction *record, uint64_t pass);
// The operations are `stride` bytes apart. The plan has its name only once it is whole and on the
// disk; the name itself needs a flush of the store.
SB_RESULT plan_write(os_dir store, const sb_transaction *record, const sb_operation *first, size_t count,
                     size_t stride);
// SB_NOT_FOUND if there is none.
SB_RESULT plan_read(sb_arena *arena, os_dir dir, const char *name, operation_list *operations);
// The store and plan of the pass that holds a transaction's undo copies.
SB_RESULT plan_open_kept(sb_arena *arena, os_dir shelf, const sb_transaction *record, os_dir *store,
                         operation_list *operations);
// Words a failure to use a transaction's files as damage.
SB_RESULT transaction_damaged(const sb_transaction *record, sb_error cause);
bool transaction_holds_copies(const sb_transaction *record);
// SB_DAMAGED unless each undo copy is what was displaced. Only `thorough` reads those whose size and
// time are right, and minds a missing one.
SB_RESULT undo_copies_check(os_dir shelf, const sb_transaction *record, bool thorough);
