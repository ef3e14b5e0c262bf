// Undoes a pass that has no COMMIT. It trusts nothing but what the two names of an operation hold now:
// a crash may have come at any point, and some file systems can leave a moved file under both.
#include "common/paths/path.h"
#include "common/store/content.h"
#include "fswriter/handover.h"
#include "fswriter/nests.h"
#include "fswriter/phases.h"

typedef struct {
    os_dir slots;
    const sb_operation *op;
    os_dir parent; // OS_NONE if it is gone
    const char *name;
    slot_name slot;
    os_status target;
    os_status slotted;
} situation;

static SB_RESULT move_to_slot(const situation *at)
{
    if (at->op->from.kind == OS_ABSENT)
        return os_publish_no_replace(at->parent, at->name, at->slots, at->slot.text);
    return hand_over(at->slots, at->op, at->parent);
}

static SB_RESULT move_from_slot(const situation *at, bool *done)
{
    sb_error error = os_publish_no_replace(at->slots, at->slot.text, at->parent, at->name);
    *done = !error;
    return error_unless(error_unless(error, SB_EXISTS), SB_NOT_FOUND);
}

static SB_RESULT is_still_ours(const situation *at, os_file *held, bool *leased, bool *ours)
{
    const sb_file_state *to = &at->op->to;
    os_status now;
    *ours = true;
    if (to->kind == OS_DIRECTORY)
        return is_empty_directory(at->parent, at->name, ours);
    if (to->kind != OS_FILE)
        return SB_OK;
    SB_TRY(hold_file(at->parent, at->name, held, &now, leased));
    *ours = *held != OS_NONE && state_is_same_inode(to, &now) && now.size == to->size &&
            now.mode == opened_mode(to);
    return *ours ? has_digest(*held, to, ours) : SB_OK;
}

// The target holds the inode that the pass put there. This is a swap like any other, with the same races.
static SB_RESULT take_back(const situation *at, bool *done)
{
    const sb_operation *op = at->op;
    OS_SCOPED os_file held = OS_NONE;
    bool leased = false, ours;
    SB_TRY(is_still_ours(at, &held, &leased, &ours));
    // A new directory that someone has put to use simply stays.
    *done = op->to.kind == OS_DIRECTORY && op->from.kind == OS_ABSENT;
    if (!ours)
        return SB_OK;
    SB_TRY(move_to_slot(at));
    os_status taken;
    SB_TRY(os_status_at(at->slots, at->slot.text, &taken));
    ours = state_is_same_inode(&op->to, &taken) && !(leased && os_writer_is_waiting(held));
    if (ours && taken.kind == OS_DIRECTORY)
        SB_TRY(is_empty_directory(at->slots, at->slot.text, &ours));
    *done |= ours;
    bool returned;
    return ours ? SB_OK : op->from.kind == OS_ABSENT ? move_from_slot(at, &returned) : move_to_slot(at);
}

// Our new version is in its slot: the swap did not happen, or has been reversed.
static SB_RESULT check_unpublished(const situation *at, bool *done)
{
    *done = at->op->to.kind != OS_FILE || is_as_planned(&at->op->to, &at->slotted);
    if (*done)
        return SB_OK;
    OS_SCOPED os_file file = OS_NONE;
    os_status status;
    SB_TRY(os_open_file(at->slots, at->slot.text, &file, &status));
    return has_digest(file, &at->op->to, done);
}

static SB_RESULT resolve(situation *at, bool *done)
{
    const sb_operation *op = at->op;
    bool publishes = op->to.kind != OS_ABSENT, displaces = op->from.kind != OS_ABSENT;
    bool published = publishes && state_is_same_inode(&op->to, &at->target);
    bool unpublished = publishes && state_is_same_inode(&op->to, &at->slotted);
    sb_file_state slotted = state_of(&at->slotted);
    *done = false;
    if (published && unpublished && !displaces)
        SB_TRY(os_remove(at->slots, at->slot.text, at->slotted.kind));
    if (published)
        return at->slots == OS_NONE || (displaces && (unpublished || slotted.kind == OS_ABSENT))
                   ? SB_OK
                   : take_back(at, done);
    if (unpublished)
        return check_unpublished(at, done);
    if (slotted.kind == OS_ABSENT) {
        *done = state_is_same_inode(&op->from, &at->target) || (!publishes && at->slots != OS_NONE);
        return SB_OK;
    }
    *done = state_is_same_inode(&slotted, &at->target);
    return !*done && at->target.kind == OS_ABSENT && at->parent != OS_NONE ? move_from_slot(at, done) : SB_OK;
}

sb_error rollback_entry(const sb_pass *pass, parent_cursor *cursor, pass_entry *entry)
{
    situation at = {slots_of(pass, &entry->op), &entry->op, OS_NONE, path_name(entry->op.path),
                    slot_of(&entry->op)};
    bool done;
    if (entry->out_of_reach)
        return SB_OK;
    SB_TRY(error_unless(cursor_parent(cursor, entry->op.path, &at.parent), SB_NOT_FOUND));
    SB_TRY(hand_over_mend(slots_of(pass, &entry->op), &entry->op, at.parent, &done));
    SB_TRY(cursor_status(cursor, entry->op.path, &at.parent, &at.target));
    if (slots_of(pass, &entry->op) != OS_NONE)
        SB_TRY(os_status_at(slots_of(pass, &entry->op), at.slot.text, &at.slotted));
    if (done)
        SB_TRY(resolve(&at, &done));
    if (!done && at.slotted.kind == OS_ABSENT)
        SB_TRY(nests_hold(pass, entry, &done));
    entry->conflicts = !done;
    return SB_OK;
}

// The reverse of pass_swap.
static SB_RESULT rollback_swaps(sb_pass *pass)
{
    SCOPED_CURSOR cursor = cursor_at(pass->workspace);
    for (size_t i = pass->entries.count; i-- > 0;) {
        pass_entry *entry = &pass->entries.items[i];
        entry->conflicts = entry->out_of_reach && !entry->op.skipped;
        if (operation_swaps(&entry->op) && !operation_clears(&entry->op))
            SB_TRY(rollback_entry(pass, &cursor, entry));
    }
    cursor_release(&cursor);
    SB_EACH(entry, pass->entries)
        if (operation_clears(&entry->op))
            SB_TRY(rollback_entry(pass, &cursor, entry));
    return SB_OK;
}

// A late writer may have reached an inode that we took back, and its slot is about to be removed.
static SB_RESULT recheck_slot(pass_worker *worker, pass_entry *entry)
{
    situation at = {slots_of(worker->pass, &entry->op), &entry->op, .slot = slot_of(&entry->op)};
    if (entry->conflicts || !operation_swaps(&entry->op) || entry->op.to.kind != OS_FILE ||
        at.slots == OS_NONE)
        return SB_OK;
    bool done = true;
    SB_TRY(os_status_at(at.slots, at.slot.text, &at.slotted));
    if (state_is_same_inode(&entry->op.to, &at.slotted))
        SB_TRY(check_unpublished(&at, &done));
    entry->conflicts = !done;
    return SB_OK;
}

sb_error rollback_all(sb_pass *pass)
{
    SB_TRY(modes_reopen(pass));
    SB_TRY(rollback_swaps(pass));
    SB_TRY(barrier_swapped(pass));
    SB_TRY(pass_each(pass, 1, SIZE_MAX / 2, recheck_slot));
    return modes_restore(pass);
}
