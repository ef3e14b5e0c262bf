// What a run has made that would outlast its launcher. Each thing is written down before it is made,
// in leases/RUN_ID of the state root, and the launcher holds that file's lock.
#pragma once

#include "common/os/windows/native.h"
#include "common/store/records.h"

#define AREA_LEASES "leases"

// In the order of the names in lease.c.
enum { LEASED_PROFILE, LEASED_DRIVE, LEASED_ENTRY, LEASED_TREE };

// `name` is the profile's or the drive's. `path` is what the drive stands for, or what `sid` may read.
#define LEASE_ITEM(F)           \
    F(ENUM, kind, leased_names) \
    F(TEXT, name, SB_ID_MAX)    \
    F(TEXT, path, SB_PATH_MAX)  \
    F(BYTES, sid, SECURITY_MAX_SID_SIZE)

SB_DECLARE_MESSAGE(lease_item, LEASE_ITEM)

typedef struct {
    os_dir area;
    const char *id;
    record_writer writer;
} sb_lease;

#define NO_LEASE ((sb_lease){.area = OS_NONE, .writer.file = OS_NONE})

SB_RESULT lease_begin(os_dir state, const char *run_id, sb_lease *lease);
// It survives a kill. Only after lease_flush does it survive a restart, which a drive letter does not.
SB_RESULT lease_add(sb_lease *lease, sb_lease_item item);
SB_RESULT lease_flush(sb_lease *lease);
// Undoes all of it, the last first. What cannot be undone stays on record. It need not have begun.
SB_RESULT lease_end(sb_lease *lease);

typedef struct {
    sb_lease_item item;
    uint64_t offset;
} recorded_item;

typedef SB_LIST(recorded_item) recorded_items;

SB_RESULT lease_read(sb_arena *arena, os_file file, recorded_items *items);

// Hears of each lease of a dead run, once it is undone.
typedef sb_error (*lease_listener)(void *context, const char *run_id);
// With `dry_run`, only tells. The listener may be NULL. One failure does not stop the rest.
SB_RESULT leases_sweep(os_dir state, bool dry_run, lease_listener listener, void *context);
