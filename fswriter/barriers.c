#include "common/os/system.h"
#include "common/paths/path.h"
#include "fswriter/phases.h"

#include <string.h>

static SB_RESULT flush_entry_in(os_dir dir, const char *name, unsigned kind, os_handle *handle)
{
    os_status status;
    SB_TRY(kind == OS_FILE ? os_open_file(dir, name, handle, &status) : os_open_beneath(dir, name, handle));
    return os_flush(*handle);
}

static sb_bytes keep_digest(uint8_t *room, const sb_digest *digest)
{
    return (sb_bytes){memcpy(room, digest->bytes, digest->size), digest->size};
}

static SB_RESULT secure_new(const sb_pass *pass, pass_entry *entry)
{
    sb_file_state *to = &entry->op.to;
    OS_SCOPED os_handle staged = OS_NONE;
    if (to->kind != OS_FILE && to->kind != OS_DIRECTORY)
        return SB_OK;
    SB_TRY(flush_entry_in(pass->slots, slot_of(&entry->op).text, to->kind, &staged));
    if (to->kind != OS_FILE)
        return SB_OK;
    sb_digest digest;
    SB_TRY(digest_file(staged, to->size, &digest));
    if (to->digest.size && !bytes_equal(to->digest, digest_bytes(&digest)))
        return error_new(SB_DAMAGED, "its copy of %s has changed", entry->op.path);
    to->digest = keep_digest(entry->digests[1], &digest);
    return SB_OK;
}

// A file that was saved a moment ago may not be on the disk yet, and is about to be the undo copy.
static SB_RESULT secure_old(pass_worker *worker, pass_entry *entry)
{
    sb_file_state *from = &entry->op.from;
    OS_SCOPED os_handle old = OS_NONE, copy = OS_NONE;
    if (entry->op.copied)
        SB_TRY(flush_entry_in(worker->pass->store, copy_of(&entry->op).text, from->kind, &copy));
    if (from->kind != OS_FILE)
        return SB_OK;
    os_dir parent;
    os_status now;
    SB_TRY(lost_race(worker->pass, entry, cursor_parent(&worker->workspace, entry->op.path, &parent)));
    SB_TRY(lost_race(worker->pass, entry, os_open_file(parent, path_name(entry->op.path), &old, &now)));
    SB_TRY(os_flush_untouched(old));
    if (from->digest.size)
        return SB_OK;
    sb_digest digest;
    SB_TRY(digest_file(old, from->size, &digest));
    // The plan's digest stands for the baseline later on, so it must not be of someone's edit.
    SB_TRY(os_status_of(old, &now));
    if (!is_as_planned(from, &now) || now.ctime != from->ctime)
        return entry_conflicts(worker->pass, entry);
    from->digest = keep_digest(entry->digests[0], &digest);
    return SB_OK;
}

static SB_RESULT secure_entry(pass_worker *worker, pass_entry *entry)
{
    if (!operation_swaps(&entry->op))
        return SB_OK;
    SB_TRY(secure_new(worker->pass, entry));
    return secure_old(worker, entry);
}

sb_error barrier_staged(sb_pass *pass)
{
    SB_EACH(entry, pass->entries)
        entry->digests = arena_alloc(pass->arena, 2 * sizeof *entry->digests);
    SB_TRY(pass_each(pass, OS_FLUSH_THREADS, 2, secure_entry));
    if (pass->record.local_slots) {
        SB_TRY(os_flush(pass->slots));
        SB_TRY(os_flush(pass->workspace));
    }
    SB_TRY(pass_write_plan(pass, &pass->entries.items->op, pass->entries.count, sizeof(pass_entry)));
    return session_record(pass->session, &pass->record, STEP_BEGUN, true);
}

// A parent that is gone has been moved to a slot, or was never made.
static SB_RESULT flush_parent(pass_worker *worker, pass_entry *entry)
{
    os_dir parent;
    if (!entry->flushes_parent)
        return SB_OK;
    SB_TRY(error_unless(cursor_parent(&worker->workspace, entry->op.path, &parent), SB_NOT_FOUND));
    return parent == OS_NONE ? SB_OK : os_flush(parent);
}

sb_error barrier_swapped(sb_pass *pass)
{
    size_t parents = 0;
    sb_bytes previous = {0};
    SB_EACH(entry, pass->entries) {
        sb_bytes parent = {(const uint8_t *)entry->op.path, path_parent_size(entry->op.path)};
        entry->flushes_parent = operation_swaps(&entry->op) && (!parents || !bytes_equal(parent, previous));
        previous = entry->flushes_parent ? parent : previous;
        parents += entry->flushes_parent;
    }
    SB_TRY(pass_each(pass, (unsigned)SB_MIN(parents, OS_FLUSH_THREADS), 8, flush_parent));
    return pass->slots == OS_NONE ? SB_OK : os_flush(pass->slots);
}

sb_error barrier_committed(sb_pass *pass)
{
    return session_record(pass->session, &pass->record, STEP_COMMITTED, true);
}
