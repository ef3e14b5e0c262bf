#include "launcher/windows/lease.h"

#include "common/base/text.h"
#include "common/store/site.h"
#include "common/wire/bridge.h"
#include "launcher/windows/access.h"
#include "launcher/windows/drive.h"
#include "launcher/windows/profile.h"

static const char *const leased_names[] = {"profile", "drive", "entry", "tree", NULL};

SB_DEFINE_MESSAGE(lease_item, LEASE_ITEM)

// The area's lock keeps a sweep from seeing the new file before that has its own.
sb_error lease_begin(os_dir state, const char *run_id, sb_lease *lease)
{
    OS_SCOPED os_file file = OS_NONE;
    if (!bridge_is_uuid(run_id))
        return error_new(SB_USAGE, "the run has no valid id");
    SB_TRY(site_subdirectory(state, AREA_LEASES, &lease->area));
    SB_TRY(os_lock(lease->area, true));
    sb_error error = os_open_or_create(lease->area, run_id, &file);
    if (!error)
        error = os_lock(file, false);
    os_unlock(lease->area);
    SB_TRY(error);
    lease->id = run_id;
    lease->writer = writer_begin(os_take(&file), NULL);
    return SB_OK;
}

sb_error lease_add(sb_lease *lease, sb_lease_item item)
{
    SB_TRY(writer_add(&lease->writer, (sb_message){lease_item_schema(), &item}));
    return writer_drain(&lease->writer);
}

sb_error lease_flush(sb_lease *lease)
{
    return os_flush(lease->writer.file);
}

// A torn record is of something that was never made.
sb_error lease_read(sb_arena *arena, os_file file, recorded_items *items)
{
    SCOPED_READER reader = {0};
    sb_error error = reader_begin(&reader, file, "a lease");
    for (uint64_t offset = RECORDS_START; !error && offset < reader.size;) {
        recorded_item next = {.offset = offset};
        if (!(error = reader_next(&reader, arena, &offset, lease_item_schema, &next.item)))
            SB_PUSH(arena, items, next);
    }
    return error_unless(error, SB_DAMAGED);
}

static SB_RESULT undo(sb_arena *arena, const sb_lease_item *item)
{
    if (item->kind == LEASED_PROFILE)
        return text_starts_with(item->name, PROFILE_PREFIX) ? profile_delete(item->name) : SB_OK;
    if (item->kind == LEASED_DRIVE)
        return drive_remove(item->name, item->path);
    PSID sid = memcpy(arena_alloc(arena, SECURITY_MAX_SID_SIZE), item->sid.data, item->sid.size);
    return IsValidSid(sid) ? access_take_back(item->path, sid, item->kind == LEASED_TREE) : SB_OK;
}

// What is undone leaves the record at once, since a later run may define the very same drive.
static SB_RESULT settle(os_dir area, const char *id, os_file file)
{
    SB_SCOPED_ARENA arena = {0};
    recorded_items items = {0};
    SB_TRY(lease_read(&arena, file, &items));
    sb_error error = SB_OK;
    while (items.count--) {
        const recorded_item *last = &items.items[items.count];
        sb_error failure = undo(&arena, &last->item);
        if (!error)
            error = failure ? failure : os_truncate(file, last->offset);
    }
    return error ? error : os_remove(area, id, OS_FILE);
}

sb_error lease_end(sb_lease *lease)
{
    sb_error error = lease->id ? settle(lease->area, lease->id, lease->writer.file) : SB_OK;
    os_close(&lease->writer.file);
    os_close(&lease->area);
    writer_release(&lease->writer);
    *lease = NO_LEASE;
    return error;
}

static SB_RESULT sweep(os_dir area, const char *id, bool dry_run, bool *dead)
{
    OS_SCOPED os_file file = OS_NONE;
    SB_TRY(os_lock(area, true));
    sb_error error = os_open_or_create(area, id, &file);
    if (!error)
        error = os_lock(file, false);
    os_unlock(area);
    // One that is being removed cannot be opened.
    if (error_is(error, SB_BUSY) || error_is(error, SB_PERMISSION) || error_is(error, SB_NOT_FOUND))
        return SB_OK;
    SB_TRY(error);
    os_status status;
    SB_TRY(os_status_of(file, &status));
    *dead = status.size > 0;
    return dry_run && *dead ? SB_OK : settle(area, id, file);
}

sb_error leases_sweep(os_dir state, bool dry_run, lease_listener listener, void *context)
{
    SB_SCOPED_ARENA arena = {0};
    OS_SCOPED os_dir area = OS_NONE;
    os_entries entries = {0};
    SB_TRY(error_unless(os_open_beneath(state, AREA_LEASES, &area), SB_NOT_FOUND));
    if (area != OS_NONE)
        SB_TRY(os_list(&arena, area, &entries));
    sb_error first = SB_OK;
    SB_EACH(entry, entries) {
        bool dead = false;
        sb_error error = sweep(area, entry->name, dry_run, &dead);
        if (!error && dead && listener)
            error = listener(context, entry->name);
        first = first ? first : error;
    }
    return first;
}
