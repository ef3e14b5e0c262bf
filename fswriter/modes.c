// The person's own read-only directories and unreadable files do not stop a pass: it opens them up,
// and sets the final modes when all else is done.
#include "common/paths/path.h"
#include "common/store/content.h"
#include "fswriter/phases.h"

static bool is_closed(const sb_file_state *state)
{
    uint32_t needed = state->kind == OS_DIRECTORY ? 0500 : state->kind == OS_FILE ? 0400 : 0;
    return (state->mode & needed) != needed;
}

// What a stale change was made from is unknown, and it is about to conflict.
static bool starts_closed(const pass_entry *entry)
{
    return is_closed(&entry->op.from) && !(entry->change && entry->change->stale);
}

bool modes_hide_something(const sb_pass *pass)
{
    SB_EACH(entry, pass->entries)
        if (starts_closed(entry))
            return true;
    return false;
}

operation_list modes_of_closed_paths(const sb_pass *pass)
{
    operation_list closed = {0};
    SB_EACH(entry, pass->entries)
        if (starts_closed(entry))
            SB_PUSH(pass->arena, &closed,
                    (sb_operation){entry->op.path, .from = entry->op.from, .to = entry->op.from,
                                   .passing = true});
    return closed;
}

static const char *name_in_parent(const char *path)
{
    return *path ? path_name(path) : ".";
}

// The flush needs a handle, and a handle needs the right to read: so a path is opened before it is
// closed, and after it is opened up.
static SB_RESULT change_mode(os_dir parent, const char *path, const os_status *now, uint32_t mode)
{
    const char *name = name_in_parent(path);
    sb_file_state state = state_of(now);
    OS_SCOPED os_handle handle = OS_NONE;
    os_status status;
    if (now->mode == mode)
        return SB_OK;
    if (is_closed(&state))
        SB_TRY(os_set_mode_at(parent, name, opened_mode(&state)));
    SB_TRY(now->kind == OS_FILE ? os_open_file(parent, name, &handle, &status)
                                : os_open_mounted(parent, name, &handle));
    SB_TRY(os_set_mode(handle, mode));
    return os_flush(handle);
}

static bool has_mode(const sb_file_state *state, const os_status *now)
{
    return state->kind == now->kind && (state->mode == now->mode || opened_mode(state) == now->mode);
}

static SB_RESULT open_entry(parent_cursor *cursor, pass_entry *entry)
{
    sb_file_state *from = &entry->op.from;
    os_dir parent;
    os_status now;
    SB_TRY(cursor_status(cursor, entry->op.path, &parent, &now));
    if (from->kind != now.kind || from->mode != now.mode)
        return SB_OK;
    SB_TRY(change_mode(parent, entry->op.path, &now, opened_mode(from)));
    // Our own change of mode is no edit.
    bool untouched = from->ctime == now.ctime;
    SB_TRY(os_status_at(parent, name_in_parent(entry->op.path), &now));
    from->ctime = untouched ? now.ctime : from->ctime;
    return SB_OK;
}

sb_error modes_open(sb_pass *pass, bool only_closed)
{
    SCOPED_CURSOR cursor = cursor_at(pass->workspace);
    SB_EACH(entry, pass->entries) {
        const sb_file_state *from = &entry->op.from;
        if (only_closed ? starts_closed(entry) : from->mode != opened_mode(from))
            SB_TRY(open_entry(&cursor, entry));
    }
    return SB_OK;
}

// A skipped directory stays as it was found.
static const sb_file_state *final_state(const sb_operation *op)
{
    return op->skipped ? &op->from : &op->to;
}

// Innermost first, since a closed directory hides what is in it.
sb_error modes_finish(sb_pass *pass)
{
    SCOPED_CURSOR cursor = cursor_at(pass->workspace);
    for (size_t i = pass->entries.count; i-- > 0;) {
        const sb_operation *op = &pass->entries.items[i].op;
        const sb_file_state *to = final_state(op);
        os_dir parent;
        os_status now;
        if (to->kind == OS_ABSENT || (operation_swaps(op) && to->mode == opened_mode(to)))
            continue;
        SB_TRY(cursor_status(&cursor, op->path, &parent, &now));
        if (operation_swaps(op) ? state_is_same_inode(to, &now) : has_mode(&op->from, &now))
            SB_TRY(change_mode(parent, op->path, &now, (uint32_t)to->mode));
    }
    return SB_OK;
}

static bool involves_modes(const sb_operation *op)
{
    return !operation_swaps(op) || op->from.mode != opened_mode(&op->from) ||
           op->to.mode != opened_mode(&op->to);
}

// A mode that the pass neither found nor set is somebody else's, and stays.
sb_error modes_reopen(sb_pass *pass)
{
    SCOPED_CURSOR cursor = cursor_at(pass->workspace);
    SB_EACH(entry, pass->entries) {
        const sb_operation *op = &entry->op;
        os_dir parent;
        os_status now;
        if (!involves_modes(op) || entry->out_of_reach)
            continue;
        SB_TRY(cursor_status(&cursor, op->path, &parent, &now));
        sb_file_state state = state_of(&now);
        bool is_new = has_mode(&op->to, &now) && (!operation_swaps(op) || state_is_same_inode(&op->to, &now));
        if (is_new || has_mode(&op->from, &now))
            SB_TRY(change_mode(parent, op->path, &now, opened_mode(&state)));
    }
    return SB_OK;
}

sb_error modes_restore(sb_pass *pass)
{
    SCOPED_CURSOR cursor = cursor_at(pass->workspace);
    for (size_t i = pass->entries.count; i-- > 0;) {
        const pass_entry *entry = &pass->entries.items[i];
        const sb_operation *op = &entry->op;
        os_dir parent;
        os_status now;
        if (!involves_modes(op) || op->from.kind == OS_ABSENT || entry->conflicts || entry->out_of_reach)
            continue;
        SB_TRY(cursor_status(&cursor, op->path, &parent, &now));
        if (has_mode(&op->from, &now) || (!operation_swaps(op) && has_mode(&op->to, &now)))
            SB_TRY(change_mode(parent, op->path, &now, (uint32_t)op->from.mode));
    }
    return SB_OK;
}
