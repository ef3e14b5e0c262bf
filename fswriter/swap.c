// The only place where a pass moves the workspace forward.
#include "common/os/system.h"
#include "common/paths/path.h"
#include "common/store/content.h"
#include "fswriter/handover.h"
#include "fswriter/phases.h"

static SB_RESULT open_checked_parent(const sb_pass *pass, parent_cursor *cursor, pass_entry *entry,
                                     os_dir *parent)
{
    os_status status;
    SB_TRY(lost_race(pass, entry, cursor_parent(cursor, entry->op.path, parent)));
    SB_TRY(os_status_of(*parent, &status));
    return status.inode == entry->parent_inode && status.birth == entry->parent_birth
               ? SB_OK
               : entry_conflicts(pass, entry);
}

// Swapping one name of a file changes the ctime that its other names see.
static bool is_untouched(const sb_file_state *state, int64_t ctime, const os_status *now)
{
    return is_as_planned(state, now) && (state->kind != OS_FILE || state->links > 1 || now->ctime == ctime);
}

static SB_RESULT move(const sb_pass *pass, os_dir parent, const sb_operation *op)
{
    const char *name = path_name(op->path);
    slot_name slot = slot_of(op);
    if (op->from.kind == OS_ABSENT)
        return os_publish_no_replace(slots_of(pass, op), slot.text, parent, name);
    if (op->to.kind == OS_ABSENT)
        return os_publish_no_replace(parent, name, slots_of(pass, op), slot.text);
    return hand_over(slots_of(pass, op), op, parent);
}

static SB_RESULT displaced_the_right_one(const sb_pass *pass, pass_entry *entry, bool *right)
{
    os_status displaced;
    SB_TRY(os_status_at(slots_of(pass, &entry->op), slot_of(&entry->op).text, &displaced));
    entry->displaced_ctime = displaced.ctime;
    *right = is_as_planned(&entry->op.from, &displaced);
    return *right && displaced.kind == OS_DIRECTORY
               ? is_empty_directory(slots_of(pass, &entry->op), slot_of(&entry->op).text, right)
               : SB_OK;
}

static SB_RESULT swap(const sb_pass *pass, parent_cursor *cursor, pass_entry *entry)
{
    const sb_operation *op = &entry->op;
    OS_SCOPED os_file held = OS_NONE;
    os_dir parent;
    os_status now = {OS_ABSENT};
    bool leased = false, right = true;
    SB_TRY(open_checked_parent(pass, cursor, entry, &parent));
    if (op->from.kind == OS_FILE)
        SB_TRY(hold_file(parent, path_name(op->path), &held, &now, &leased));
    else if (op->from.kind != OS_ABSENT)
        SB_TRY(os_status_at(parent, path_name(op->path), &now));
    if ((op->from.kind == OS_FILE && held == OS_NONE) || !is_untouched(&op->from, op->from.ctime, &now))
        return entry_conflicts(pass, entry);

    SB_TRY(lost_race(pass, entry, move(pass, parent, op)));
    if (op->from.kind != OS_ABSENT)
        SB_TRY(displaced_the_right_one(pass, entry, &right));
    if (right && !(leased && os_writer_is_waiting(held)))
        return SB_OK;
    // At once, while the lease still keeps the writer from the inode that it is waiting for.
    SB_TRY(rollback_entry(pass, cursor, entry));
    return entry_conflicts(pass, entry);
}

// A directory has to be emptied before it goes, and be there before it is filled.
sb_error pass_swap(sb_pass *pass)
{
    SCOPED_CURSOR cursor = cursor_at(pass->workspace);
    for (size_t i = pass->entries.count; i-- > 0;)
        if (operation_clears(&pass->entries.items[i].op))
            SB_TRY(swap(pass, &cursor, &pass->entries.items[i]));
    cursor_release(&cursor);
    SB_EACH(entry, pass->entries)
        if (operation_swaps(&entry->op) && !operation_clears(&entry->op) && !entry->nest)
            SB_TRY(swap(pass, &cursor, entry));
    return SB_OK;
}

// A writer that had found the old inode just before the swap has had a whole flush's time to show itself.
static SB_RESULT recheck(pass_worker *worker, pass_entry *entry)
{
    const sb_pass *pass = worker->pass;
    const sb_operation *op = &entry->op;
    if (!operation_swaps(op))
        return SB_OK;
    const pass_entry *above = entry->flushes_parent ? pass_parent(pass, entry) : NULL;
    os_dir parent;
    if (entry->flushes_parent && !(above && operation_clears(&above->op)))
        SB_TRY(open_checked_parent(pass, &worker->workspace, entry, &parent));

    OS_SCOPED os_file held = OS_NONE;
    os_status now;
    bool leased, right = true;
    if (op->from.kind == OS_DIRECTORY)
        SB_TRY(is_empty_directory(slots_of(pass, op), slot_of(op).text, &right));
    if (op->from.kind == OS_FILE) {
        SB_TRY(hold_file(slots_of(pass, op), slot_of(op).text, &held, &now, &leased));
        right = held != OS_NONE && is_untouched(&op->from, entry->displaced_ctime, &now);
    }
    return right ? SB_OK : entry_conflicts(pass, entry);
}

sb_error pass_recheck(sb_pass *pass)
{
    return pass_each(pass, os_cores(), 128, recheck);
}
