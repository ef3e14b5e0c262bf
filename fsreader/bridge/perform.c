#include "fsreader/bridge/perform.h"

#include "common/os/system.h"

#include <inttypes.h>
#include <stdio.h>

static uint64_t end_of_range(const sb_bridge_args *args, uint64_t size)
{
    return args->length ? SB_MIN(args->offset + args->length, size) : size;
}

// Returns whether the chunk is the last of what the snapshot was taken for.
static bool serve_chunk(const bridge_reads *reads, snapshot *from, bridge_operation *operation)
{
    const sb_bridge_args *args = &operation->request.args;
    sb_bridge_reply *reply = &operation->reply;
    sb_operation_record *record = &operation->record;
    uint64_t size = from->content.size, offset = SB_MIN(args->offset, size);
    record->bytes = SB_MIN(end_of_range(args, size) - offset, reads->limits.chunk_bytes);
    reply->data = (sb_bytes){record->bytes ? from->content.data + offset : NULL, record->bytes};
    reply->offset = record->offset = offset;
    reply->size = record->size = size;
    reply->snapshot = arena_text(&operation->arena, from->token);
    reply->digest = record->sha256 =
        (sb_bytes){arena_copy(&operation->arena, from->digest.bytes, SHA256_SIZE), SHA256_SIZE};
    from->used_at = os_elapsed();
    return !from->kept && offset + record->bytes >= from->end;
}

static void describe(sb_bridge_reply *reply, const sb_file_state *state)
{
    reply->kind = state->kind;
    reply->mode = state->mode;
    reply->mtime = state->mtime;
    reply->size = state->size;
}

static const char *subject(const bridge_operation *operation)
{
    return *operation->record.path ? operation->record.path : "the workspace's root";
}

sb_error bridge_refuse_room(bridge_reads *reads, const bridge_operation *operation)
{
    const sb_bridge_limits *limits = &reads->limits;
    read_limit slots = {limits->snapshots, "bridgeSnapshots"},
               bytes = {limits->snapshot_bytes, "bridgeSnapshotBytes"};
    SB_SCOPED_ARENA arena = {0};
    return refusals_limit(&reads->refusals, arena_format(&arena, "a snapshot of %s", subject(operation)),
                          reads->snapshots.open.count >= slots.most ? slots : bytes);
}

// Other reads that are under way are no reason to fail.
static SB_RESULT wait_for_room(bridge_reads *reads, bridge_operation *operation)
{
    operation->waits = snapshots_any_passing(&reads->snapshots);
    operation->releases_seen = reads->snapshots.releases;
    return operation->waits ? SB_OK : bridge_refuse_room(reads, operation);
}

// The largest content that can be served now. What fits in one reply needs no snapshot to stay.
static uint64_t room(const bridge_reads *reads, bool kept)
{
    bool full = reads->snapshots.open.count >= reads->limits.snapshots;
    uint64_t left = full ? 0 : reads->limits.snapshot_bytes - reads->snapshots.bytes;
    return kept ? left : SB_MAX(left, reads->limits.chunk_bytes);
}

static SB_RESULT take_snapshot(bridge_reads *reads, bridge_operation *operation)
{
    const sb_bridge_args *args = &operation->request.args;
    bool full = reads->snapshots.open.count >= reads->limits.snapshots;
    if (operation->held.size > room(reads, args->keep) || (args->keep && full))
        return wait_for_room(reads, operation);
    snapshot taken = {.client = operation->client,
                      .content = operation->held,
                      .digest = digest_pair(buffer_bytes(&operation->held), bytes_of("")),
                      .end = end_of_range(args, operation->held.size),
                      .kept = args->keep};
    (void)snprintf(taken.token, sizeof taken.token, "%016" PRIx64, reads->next_token++);
    if (serve_chunk(reads, &taken, operation))
        return SB_OK;
    (void)snprintf(taken.path, sizeof taken.path, "%s", operation->record.path);
    snapshots_add(&reads->snapshots, &taken);
    operation->held = (sb_buffer){0};
    return SB_OK;
}

static SB_RESULT read_file(bridge_reads *reads, bridge_operation *operation)
{
    const sb_bridge_args *args = &operation->request.args;
    read_limit limit = {SB_MIN(reads->file_limit.most, room(reads, args->keep)), NULL};
    sb_file_state state;
    sb_error error = read_content(&reads->view, args->path, limit, &operation->held, &state);
    if (error_is(error, SB_LIMIT))
        return limit.most < reads->file_limit.most
                   ? wait_for_room(reads, operation)
                   : refusals_limit(&reads->refusals, subject(operation), reads->file_limit);
    SB_TRY(error);
    describe(&operation->reply, &state);
    return take_snapshot(reads, operation);
}

// A listing is paged as a file is. Each entry is `d` or `f`, its name, and a NUL.
static SB_RESULT list_directory(bridge_reads *reads, bridge_operation *operation)
{
    SB_SCOPED_ARENA arena = {0};
    read_limit limit = {reads->limits.directory_entries, "bridgeDirectoryEntries"};
    read_entries entries;
    sb_error error = read_listing(&reads->view, &arena, operation->request.args.path, limit, &entries);
    SB_TRY(error_is(error, SB_LIMIT) ? refusals_limit(&reads->refusals, subject(operation), limit) : error);
    SB_EACH(entry, entries) {
        buffer_add(&operation->held, entry->kind == OS_DIRECTORY ? "d" : "f", 1);
        buffer_add(&operation->held, entry->name, bytes_of(entry->name).size + 1);
    }
    operation->reply.kind = OS_DIRECTORY;
    return take_snapshot(reads, operation);
}

static SB_RESULT stat_path(bridge_reads *reads, bridge_operation *operation)
{
    sb_file_state state;
    SB_TRY(read_state(&reads->view, operation->request.args.path, &state));
    describe(&operation->reply, &state);
    operation->record.size = state.size;
    return SB_OK;
}

static SB_RESULT use_snapshot(bridge_reads *reads, bridge_operation *operation)
{
    snapshot *found = snapshots_find(&reads->snapshots, operation->client, operation->request.args.snapshot);
    bool releasing = operation->request.operation == BRIDGE_RELEASE;
    if (!found)
        return releasing
                   ? SB_OK
                   : error_new(
                         SB_NO_SNAPSHOT,
                         "the snapshot was closed, or was idle for longer than limits.bridgeSnapshotIdleMs");
    operation->record.path = arena_text(&operation->arena, found->path);
    sb_error error = releasing ? SB_OK : site_check_workspace(reads->view.site);
    if (releasing || error || serve_chunk(reads, found, operation)) {
        // The last chunk outlives its snapshot.
        operation->reply.data.data =
            arena_copy(&operation->arena, operation->reply.data.data, operation->reply.data.size);
        snapshots_release(&reads->snapshots, found);
    }
    return error;
}

// The reply waits for this operation's own flush, so what it tells is on the disk too.
static SB_RESULT query(bridge_reads *reads, bridge_operation *operation)
{
    const ledger_entry *entry = ledger_find(&reads->ledger, operation->request.args.request_id);
    operation->reply.queried = entry ? entry->state : OPERATION_UNKNOWN;
    operation->reply.queried_code = entry && entry->code ? error_names[entry->code - 1] : "";
    return SB_OK;
}

sb_error bridge_perform(bridge_reads *reads, bridge_operation *operation)
{
    static sb_error (*const performers[])(bridge_reads *, bridge_operation *) = {
        [BRIDGE_READ_FILE] = read_file, [BRIDGE_STAT] = stat_path,          [BRIDGE_READDIR] = list_directory,
        [BRIDGE_QUERY] = query,         [BRIDGE_READ_CHUNK] = use_snapshot, [BRIDGE_RELEASE] = use_snapshot,
    };
    operation->waits = false;
    sb_error error = performers[operation->request.operation](reads, operation);
    if (operation->waits)
        buffer_release(&operation->held);
    return error;
}
