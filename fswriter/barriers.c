#include "common/os/bulk.h"
#include "common/os/system.h"
#include "common/paths/path.h"
#include "fswriter/nests.h"
#include "fswriter/phases.h"

#include <string.h>

static bool bulk_pays_for_slots(const sb_pass *pass, uint64_t entries, uint64_t bytes)
{
    SB_EACH(root, pass->roots)
        if (!os_bulk_pays(root->slots, entries, bytes))
            return false;
    return os_bulk_pays(pass->slots, entries, bytes);
}

static SB_RESULT bulk_flush_slots(const sb_pass *pass)
{
    SB_EACH(root, pass->roots)
        SB_TRY(os_bulk_flush(root->slots));
    return os_bulk_flush(pass->slots);
}

bool barrier_is_better_in_bulk(const sb_pass *pass)
{
    uint64_t bytes = 0;
    SB_EACH(entry, pass->entries)
        bytes += entry->op.to.size;
    return bulk_pays_for_slots(pass, pass->entries.count, bytes) &&
           (!pass->record.local_slots || os_bulk_pays(pass->store, pass->entries.count, bytes));
}

static SB_RESULT flush_entry_in(os_dir dir, const char *name, unsigned kind)
{
    OS_SCOPED os_handle handle = OS_NONE;
    os_status status;
    if (kind != OS_FILE && kind != OS_DIRECTORY)
        return SB_OK;
    SB_TRY(kind == OS_FILE ? os_open_file(dir, name, &handle, &status) : os_open_beneath(dir, name, &handle));
    return os_flush(handle);
}

static SB_RESULT open_old(pass_worker *worker, pass_entry *entry, os_file *old)
{
    os_dir parent;
    os_status status;
    SB_TRY(lost_race(worker->pass, entry, cursor_parent(&worker->workspace, entry->op.path, &parent)));
    return lost_race(worker->pass, entry, os_open_file(parent, path_name(entry->op.path), old, &status));
}

// A file that was saved a moment ago may not be on the disk yet, and is about to be the undo copy.
static SB_RESULT flush_versions(pass_worker *worker, pass_entry *entry)
{
    const sb_operation *op = &entry->op;
    OS_SCOPED os_file old = OS_NONE;
    if (!operation_swaps(op))
        return SB_OK;
    staged_place place;
    SB_TRY(nests_locate(worker->pass, &worker->slots, entry, &place));
    SB_TRY(flush_entry_in(place.dir, place.name, op->to.kind));
    if (op->copied)
        SB_TRY(flush_entry_in(worker->pass->store, copy_of(op).text, op->from.kind));
    if (op->from.kind != OS_FILE)
        return SB_OK;
    SB_TRY(open_old(worker, entry, &old));
    return os_flush_untouched(old);
}

// A swap is a rename, so every old file is on the file system of its slot.
static SB_RESULT flush_all_versions(sb_pass *pass)
{
    if (!pass->in_bulk)
        return pass_each(pass, OS_FLUSH_THREADS, 2, flush_versions);
    SB_TRY(bulk_flush_slots(pass));
    return pass->record.local_slots ? os_bulk_flush(pass->store) : SB_OK;
}

static sb_bytes keep_digest(uint8_t *room, const sb_digest *digest)
{
    return (sb_bytes){memcpy(room, digest->bytes, digest->size), digest->size};
}

static SB_RESULT digest_new(pass_worker *worker, pass_entry *entry)
{
    sb_file_state *to = &entry->op.to;
    OS_SCOPED os_file staged = OS_NONE;
    os_status status;
    sb_digest digest;
    staged_place place;
    SB_TRY(nests_locate(worker->pass, &worker->slots, entry, &place));
    SB_TRY(os_open_file(place.dir, place.name, &staged, &status));
    SB_TRY(digest_file(staged, to->size, &digest));
    if (to->digest.size && !bytes_equal(to->digest, digest_bytes(&digest)))
        return error_new(SB_DAMAGED, "its copy of %s has changed", entry->op.path);
    to->digest = keep_digest(entry->digests[1], &digest);
    return SB_OK;
}

static SB_RESULT digest_old(pass_worker *worker, pass_entry *entry)
{
    sb_file_state *from = &entry->op.from;
    OS_SCOPED os_file old = OS_NONE;
    os_status now;
    sb_digest digest;
    SB_TRY(open_old(worker, entry, &old));
    SB_TRY(digest_file(old, from->size, &digest));
    // The plan's digest stands for the baseline later on, so it must not be of someone's edit.
    SB_TRY(os_status_of(old, &now));
    if (!is_as_planned(from, &now) || now.ctime != from->ctime)
        return entry_conflicts(worker->pass, entry);
    from->digest = keep_digest(entry->digests[0], &digest);
    return SB_OK;
}

static SB_RESULT digest_versions(pass_worker *worker, pass_entry *entry)
{
    const sb_operation *op = &entry->op;
    if (!operation_swaps(op))
        return SB_OK;
    if (op->to.kind == OS_FILE)
        SB_TRY(digest_new(worker, entry));
    return op->from.kind == OS_FILE && !op->from.digest.size ? digest_old(worker, entry) : SB_OK;
}

static SB_RESULT flush_or_digest(void *pass, size_t first, size_t end)
{
    (void)end;
    return first ? pass_each(pass, os_cores(), 8, digest_versions) : flush_all_versions(pass);
}

sb_error barrier_staged(sb_pass *pass)
{
    SB_EACH(entry, pass->entries)
        entry->digests = arena_alloc(pass->arena, 2 * sizeof *entry->digests);
    SB_TRY(os_parallel(2, 2, 1, flush_or_digest, pass));
    if (pass->record.local_slots)
        SB_TRY(slots_flush(pass));
    SB_TRY(local_slots_flush_names(pass));
    SB_TRY(pass_write_plan(pass, &pass->entries.items->op, pass->entries.count, sizeof(pass_entry)));
    return session_record(pass->session, &pass->record, STEP_BEGUN, true);
}

// A parent that is gone has been moved to a slot, or was never made.
static SB_RESULT flush_parent(pass_worker *worker, pass_entry *entry)
{
    os_dir parent;
    if (!entry->flushes_parent || entry->out_of_reach)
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
    if (pass->in_bulk && bulk_pays_for_slots(pass, parents, 0))
        return bulk_flush_slots(pass);
    SB_TRY(pass_each(pass, (unsigned)SB_MIN(parents, OS_FLUSH_THREADS), 8, flush_parent));
    return slots_flush(pass);
}

sb_error barrier_committed(sb_pass *pass)
{
    return session_record(pass->session, &pass->record, STEP_COMMITTED, true);
}
