// The conflict rule. A commit needs the very inode that was the baseline; an undo or a redo needs
// only the same bytes.
#include "common/base/text.h"
#include "common/os/system.h"
#include "common/paths/path.h"
#include "common/store/content.h"
#include "fswriter/git.h"
#include "fswriter/mounts.h"
#include "fswriter/packed_refs.h"
#include "fswriter/phases.h"

#include <stdlib.h>

static bool has_mode(const sb_file_state *state, const os_status *now)
{
    return now->mode == state->mode || (now->mode == opened_mode(state) && !(state->mode & 0400));
}

static SB_RESULT equals_kept_baseline(const sb_pass *pass, const sb_change *change, os_file file, bool *same)
{
    SB_SCOPED_ARENA arena = {0};
    size_t size = change->before.size, kept, present;
    *same = size == 0;
    if (!change->baseline_end || pass->baselines == OS_NONE || size > SB_MIB)
        return SB_OK;
    uint8_t *both = arena_alloc(&arena, 2 * size);
    SB_TRY(os_read_at(pass->baselines, change->baseline_end - size, both, size, &kept));
    SB_TRY(os_read_at(file, 0, both + size, size, &present));
    *same = kept == size && bytes_equal((sb_bytes){both, size}, (sb_bytes){both + size, present});
    return SB_OK;
}

// A later ctime alone may be a rollback's renames or a new link, or an edit that hid its time. Only
// the bytes can tell.
static SB_RESULT holds_baseline(const sb_pass *pass, const pass_entry *entry, os_file file,
                                const os_status *now, bool *holds)
{
    const sb_file_state *from = &entry->op.from;
    *holds = has_mode(from, now) && now->size == from->size && (!entry->change || is_as_planned(from, now));
    if (!*holds || (entry->change && now->ctime == from->ctime))
        return SB_OK;
    return from->digest.size || !entry->change ? has_digest(file, from, holds)
                                               : equals_kept_baseline(pass, entry->change, file, holds);
}

static SB_RESULT check_file(const sb_pass *pass, pass_entry *entry, os_dir parent, os_status *now,
                            bool *holds)
{
    OS_SCOPED os_file file = OS_NONE;
    bool leased;
    SB_TRY(hold_file(parent, path_name(entry->op.path), &file, now, &leased));
    *holds = file != OS_NONE;
    return *holds ? holds_baseline(pass, entry, file, now, holds) : SB_OK;
}

static SB_RESULT check_target(const sb_pass *pass, pass_entry *entry, os_dir parent, os_status *now,
                              bool *holds)
{
    sb_operation *op = &entry->op;
    *holds = op->from.kind == now->kind && (!entry->change || state_is_same_inode(&op->from, now));
    if (!*holds || now->kind == OS_ABSENT)
        return SB_OK;
    if (now->kind == OS_FILE)
        return check_file(pass, entry, parent, now, holds);
    if (now->kind == OS_DIRECTORY) {
        bool closed = (op->from.mode & 0500) != 0500;
        *holds = now->mode == op->from.mode || (closed && now->mode == opened_mode(&op->from));
        // A directory that a transaction made goes whatever its mode is by now.
        if (!*holds && !entry->change && op->to.kind == OS_ABSENT) {
            op->from.mode = now->mode;
            *holds = true;
        }
        return SB_OK;
    }
    SB_SCOPED_ARENA arena = {0};
    const char *target = "";
    SB_TRY(error_unless(os_read_link(&arena, parent, path_name(op->path), &target), SB_NOT_FOUND));
    *holds = text_equal(target, op->from.target);
    return SB_OK;
}

static void adopt(sb_file_state *state, const os_status *now)
{
    sb_file_state found = state_of(now);
    found.mode = state->mode;
    found.target = state->target;
    found.digest = state->digest;
    found.entries = state->entries;
    *state = found;
}

static SB_RESULT check_entry(pass_worker *worker, pass_entry *entry)
{
    const sb_change *change = entry->change;
    // An object that an undo spared has no copy to come back from.
    bool lost = entry->was_skipped && entry->op.to.kind == OS_FILE;
    entry->conflicts =
        !entry->op.skipped && (lost || (change && change->stale) || !packed_refs_hold(worker->pass, entry));
    if (entry->new_parent || entry->op.skipped || entry->conflicts)
        return SB_OK;
    os_dir parent;
    os_status now, around;
    SB_TRY(cursor_status(&worker->workspace, entry->op.path, &parent, &now));
    SB_TRY(mounts_check_target(&entry->op, &now));
    entry->conflicts = true;
    if (parent == OS_NONE)
        return SB_OK;
    SB_TRY(os_status_of(parent, &around));
    entry->parent_inode = around.inode;
    entry->parent_birth = around.birth;
    entry->parent_mode = around.mode;
    if (change && !entry->in_object_store &&
        (change->parent_inode != around.inode || change->parent_birth != around.birth))
        return SB_OK;
    bool holds;
    SB_TRY(check_target(worker->pass, entry, parent, &now, &holds));
    entry->conflicts = !holds;
    if (holds)
        adopt(&entry->op.from, &now);
    return SB_OK;
}

// An undo leaves a directory that has gained entries, so a redo may find it there; and a directory that
// someone has already removed needs no undoing.
static SB_RESULT skip_what_is_so_already(const sb_pass *pass, parent_cursor *cursor, pass_entry *entry)
{
    sb_operation *op = &entry->op;
    bool removes =
        pass->record.action == ACTION_UNDO && op->from.kind == OS_DIRECTORY && op->to.kind == OS_ABSENT;
    bool recreates = entry->was_skipped && op->from.kind == OS_ABSENT;
    if (!removes && !recreates)
        return SB_OK;
    os_dir parent;
    os_status now;
    SB_TRY(cursor_status(cursor, op->path, &parent, &now));
    op->skipped = now.kind == op->to.kind;
    return SB_OK;
}

static SB_RESULT relate_to_parents(sb_pass *pass)
{
    SCOPED_CURSOR cursor = cursor_at(pass->workspace);
    SB_EACH(entry, pass->entries) {
        const pass_entry *parent = pass_parent(pass, entry);
        entry->new_parent = parent && !parent->op.skipped && parent->op.from.kind != OS_DIRECTORY &&
                            entry->op.from.kind == OS_ABSENT;
        entry->op.skipped = false;
        if (!entry->new_parent)
            SB_TRY(skip_what_is_so_already(pass, &cursor, entry));
        SB_TRY(git_spare_object(pass, &cursor, entry));
    }
    return SB_OK;
}

static SB_RESULT will_be_empty(const sb_pass *pass, const char *path, bool *empty)
{
    SB_SCOPED_ARENA arena = {0};
    OS_SCOPED os_dir dir = OS_NONE;
    os_entries inside = {0};
    SB_TRY(error_unless(tree_open(pass->workspace, path, &dir), SB_NOT_FOUND));
    if (dir != OS_NONE)
        SB_TRY(os_list(&arena, dir, &inside));
    *empty = true;
    for (size_t i = 0; *empty && i < inside.count; i++) {
        const pass_entry *entry = pass_find(pass, path_join(&arena, path, inside.items[i].name));
        *empty = entry && entry->op.to.kind == OS_ABSENT && !entry->op.skipped;
    }
    return SB_OK;
}

// Innermost first: a directory that stays keeps its parents.
static SB_RESULT check_removed_directories(sb_pass *pass)
{
    for (size_t i = pass->entries.count; i-- > 0;) {
        pass_entry *entry = &pass->entries.items[i];
        bool empty;
        if (entry->conflicts || !operation_swaps(&entry->op) || entry->op.from.kind != OS_DIRECTORY)
            continue;
        SB_TRY(will_be_empty(pass, entry->op.path, &empty));
        entry->op.skipped = !empty && pass->record.action == ACTION_UNDO && entry->op.to.kind == OS_ABSENT;
        entry->conflicts = !empty && !entry->op.skipped;
    }
    return SB_OK;
}

static int in_tree_order(const void *a, const void *b)
{
    return path_compare(((const pass_entry *)a)->op.path, ((const pass_entry *)b)->op.path);
}

static void add_read_only_parents(sb_pass *pass)
{
    SB_LIST(pass_entry) added = {0};
    const sb_operation *previous = NULL;
    SB_EACH(entry, pass->entries) {
        if (entry->new_parent || !operation_swaps(&entry->op) || (entry->parent_mode & 0700) == 0700)
            continue;
        const pass_entry *parent = pass_parent(pass, entry);
        if (parent && parent->op.from.kind == OS_DIRECTORY)
            continue;
        sb_file_state state = {.kind = OS_DIRECTORY, .mode = entry->parent_mode, .target = ""};
        if (!previous || !are_siblings(previous, &entry->op))
            SB_PUSH(pass->arena, &added,
                    (pass_entry){{path_parent(pass->arena, entry->op.path), .from = state, .to = state,
                                  .passing = true}});
        previous = &entry->op;
    }
    SB_EACH(entry, added)
        SB_PUSH(pass->arena, &pass->entries, *entry);
    if (added.count)
        qsort(pass->entries.items, pass->entries.count, sizeof(pass_entry), in_tree_order);
}

sb_error pass_check(sb_pass *pass)
{
    SB_TRY(git_check_locks(pass));
    SB_TRY(relate_to_parents(pass));
    git_accept_equivalents(pass);
    packed_refs_accept(pass);
    SB_TRY(pass_each(pass, os_cores(), 64, check_entry));
    SB_TRY(check_removed_directories(pass));
    SB_TRY(packed_refs_explain(pass, pass_conflicts(pass)));
    add_read_only_parents(pass);
    return SB_OK;
}
