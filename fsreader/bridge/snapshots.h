// Files and listings that were read whole, once, and are served in chunks. Each belongs to one client.
#pragma once

#include "common/base/digest.h"
#include "common/wire/bridge.h"

typedef struct {
    char token[17];
    uint64_t client;
    char path[BRIDGE_RECORDED_PATH_MAX + 1]; // for the records of its chunks
    sb_buffer content;
    sb_digest digest;
    uint64_t end; // of what was asked for. Serving that releases it, unless it is kept
    bool kept;
    int64_t used_at;
} snapshot;

// Starts as {0}.
typedef struct {
    sb_arena arena;
    SB_LIST(snapshot) open;
    uint64_t bytes;
    uint64_t releases; // so far
} snapshot_store;

// Takes the content over.
void snapshots_add(snapshot_store *store, snapshot *added);
// NULL if the client has none of that name. The result is good until the store changes.
snapshot *snapshots_find(const snapshot_store *store, uint64_t client, const char *token);
void snapshots_release(snapshot_store *store, snapshot *released);
void snapshots_release_client(snapshot_store *store, uint64_t client);
// Releases those last used before the time, and gives the earliest use of the rest, or INT64_MAX.
int64_t snapshots_expire(snapshot_store *store, int64_t before);
// Whether one is on its way out without anybody having to close it.
bool snapshots_any_passing(const snapshot_store *store);
