// In a large commit, what lies in a new directory has no slot of its own. It is staged in its place inside
// that directory's slot, the nest, and one rename publishes all of it. Once published it is like any other
// entry: a rollback or an undo takes it out to its own slot.
#pragma once

#include "common/store/tree.h"
#include "fswriter/pass.h"

// Where an entry is staged. The directory is borrowed.
typedef struct {
    os_dir dir;
    const char *name;
    slot_name slot;
} staged_place;

// Gives each entry its `nest`. The entries must not move afterwards.
void nests_find(sb_pass *pass);
// `cursor` is at the pass's slots. SB_NOT_FOUND if the entry's nest has left them.
SB_RESULT nests_locate(const sb_pass *pass, parent_cursor *cursor, const pass_entry *entry,
                       staged_place *place);
// Whether the entry is still in its nest, unpublished.
SB_RESULT nests_hold(const sb_pass *pass, const pass_entry *entry, bool *held);
// After an abort. What is no longer as it was staged stays, and so do the directories around it.
SB_RESULT nests_empty(const sb_pass *pass);
