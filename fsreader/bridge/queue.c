#include "fsreader/bridge/queue.h"

#include "common/os/system.h"
#include "common/wire/frame.h"

#include <inttypes.h>

// Replies do not wait for slower reads beyond this, and neither does a revocation.
#define TURN (2 * SB_MILLISECOND)

static void discard(bridge_operation *operation)
{
    buffer_release(&operation->held);
    sb_arena arena = operation->arena;
    arena_release(&arena);
}

static SB_RESULT record(bridge_queue *queue, bridge_operation *operation, unsigned state, sb_error error)
{
    ledger_entry *entry = ledger_find(&queue->reads.ledger, operation->request.request_id);
    entry->state = (uint8_t)state;
    entry->code = error ? (uint8_t)(error->code + 1) : 0;
    operation->record.state = state;
    operation->record.code = error ? error_names[error->code] : "";
    return SB_SEND(&queue->journal, &operation->record);
}

static void add_reply(bridge_queue *queue, uint64_t client, const sb_bridge_reply *reply)
{
    frame_add(&queue->gathering.replies, SB_MESSAGE(&(sb_bridge_route){client, reply->request_id}));
    frame_add(&queue->gathering.replies, SB_MESSAGE(reply));
    queue->gathering.count++;
}

static unsigned state_after(sb_error error)
{
    if (!error)
        return OPERATION_SUCCEEDED;
    sb_code code = error->code;
    bool refused = code == SB_HIDDEN || code == SB_DENIED || code == SB_LIMIT || code == SB_REVOKED ||
                   code == SB_WORKSPACE_REPLACED;
    return refused ? OPERATION_DENIED : code == SB_CLOSED ? OPERATION_CANCELLED : OPERATION_FAILED;
}

// Takes it off the queue.
static SB_RESULT finish(bridge_queue *queue, bridge_operation **link, sb_error error)
{
    bridge_operation *operation = *link;
    *link = operation->next;
    if (!*link)
        queue->last = link;
    unsigned state = state_after(error);
    sb_operation_record *kept = &operation->record;
    kept->finished = os_now();
    operation->reply.state = state;
    if (error) {
        operation->reply = bridge_failure(kept->request_id, state, error);
        kept->bytes = 0;
    }
    if (error && state == OPERATION_DENIED && error->code != SB_LIMIT)
        refusals_add(&queue->reads.refusals, &queue->reads.view, kept->path, error);
    add_reply(queue, operation->client, &operation->reply);
    error = record(queue, operation, state, error);
    discard(operation);
    return error;
}

static SB_RESULT refuse_beyond_limit(bridge_queue *queue)
{
    return refusals_limit(&queue->reads.refusals, "a request",
                          (read_limit){queue->reads.limits.requests, "bridgeRequests"});
}

sb_error queue_accept(bridge_queue *queue, const sb_bridge_call *call)
{
    bridge_reads *reads = &queue->reads;
    sb_arena arena = {0};
    bridge_operation *operation = SB_NEW(&arena, bridge_operation, 1);
    operation->arena = arena;
    const sb_bridge_request *request = &operation->request;
    sb_error error = bridge_decode_request(&operation->arena, call->request, &operation->request);
    if (!error && ledger_find(&reads->ledger, request->request_id))
        error = error_new(SB_BAD_FRAME, "request %s was sent before", request->request_id);
    // Only the first one past the limit is recorded, or the limit would bound neither memory nor the journal.
    bool unrecorded = !error && reads->ledger.count > reads->limits.requests;
    if (unrecorded) {
        sb_bridge_reply reply =
            bridge_failure(request->request_id, OPERATION_DENIED, refuse_beyond_limit(queue));
        add_reply(queue, call->client, &reply);
    }
    if (error || unrecorded) {
        discard(operation);
        return error;
    }
    sb_bytes path = request->args.path;
    operation->client = call->client;
    operation->deadline = os_elapsed() + (int64_t)reads->limits.read_timeout_ms * SB_MILLISECOND;
    operation->reply.request_id = request->request_id;
    operation->record = (sb_operation_record){
        .request_id = request->request_id,
        .operation = request->operation,
        .path = arena_copy(&operation->arena, path.data, SB_MIN(path.size, BRIDGE_RECORDED_PATH_MAX)),
        .pid = call->pid,
        .process = arena_text(&operation->arena, call->process),
        .received = os_now()};
    ledger_add(&reads->ledger, request->request_id);
    bridge_operation **link = queue->last;
    *link = operation;
    queue->last = &operation->next;
    return reads->ledger.count > reads->limits.requests ? finish(queue, link, refuse_beyond_limit(queue))
                                                        : SB_OK;
}

sb_error queue_cancel(bridge_queue *queue, uint64_t client)
{
    if (client == EVERY_CLIENT)
        snapshots_expire(&queue->reads.snapshots, INT64_MAX);
    snapshots_release_client(&queue->reads.snapshots, client);
    for (bridge_operation **link = &queue->waiting; *link;) {
        if (client == EVERY_CLIENT || (*link)->client == client)
            SB_TRY(finish(queue, link,
                          error_new(SB_CLOSED, "the client had gone before its request was served")));
        else
            link = &(*link)->next;
    }
    return SB_OK;
}

static bool has_free_slot(const bridge_queue *queue, size_t taken)
{
    return taken + queue->gathering.count + queue->flushing.count < queue->reads.limits.concurrent;
}

// journald hears of an operation before it is performed. It flushes none of this yet.
static SB_RESULT admit(bridge_queue *queue)
{
    size_t running = 0;
    for (bridge_operation *each = queue->waiting; each; each = each->next) {
        unsigned state = each->record.state;
        if (state != OPERATION_RUNNING && has_free_slot(queue, running))
            SB_TRY(record(queue, each, OPERATION_RUNNING, SB_OK));
        else if (state == OPERATION_UNKNOWN)
            SB_TRY(record(queue, each, OPERATION_PENDING, SB_OK));
        running += each->record.state == OPERATION_RUNNING && !each->waits;
    }
    return channel_flush(&queue->journal);
}

static SB_RESULT too_late(const bridge_queue *queue)
{
    return error_new(SB_TIMED_OUT, "the read took longer than limits.bridgeReadTimeoutMs, which is %" PRIu64,
                     queue->reads.limits.read_timeout_ms);
}

static SB_RESULT perform(bridge_queue *queue, bridge_operation *operation)
{
    bridge_reads *reads = &queue->reads;
    unsigned asked = operation->request.operation;
    bool waited = operation->waits, reading = asked != BRIDGE_QUERY && asked != BRIDGE_RELEASE;
    operation->waits = false;
    if (queue->revoked && reading)
        return error_new(SB_REVOKED, "the policy that this run was given has been withdrawn");
    if (os_elapsed() > operation->deadline)
        return waited ? bridge_refuse_room(reads, operation) : too_late(queue);
    SB_TRY(bridge_perform(reads, operation));
    if (operation->waits || os_elapsed() <= operation->deadline)
        return SB_OK;
    snapshot *unwanted = operation->reply.snapshot
                             ? snapshots_find(&reads->snapshots, operation->client, operation->reply.snapshot)
                             : NULL;
    if (unwanted)
        snapshots_release(&reads->snapshots, unwanted);
    return too_late(queue);
}

static bool can_go_on(const bridge_queue *queue, const bridge_operation *operation, int64_t now)
{
    if (operation->record.state != OPERATION_RUNNING)
        return false;
    return !operation->waits ||
           (has_free_slot(queue, 0) &&
            (operation->releases_seen != queue->reads.snapshots.releases || now > operation->deadline));
}

// With two groups in turn, one is read while the other is flushed and its clients ask again.
static bool is_worth_a_flush(const bridge_queue *queue)
{
    return !queue->flushing.count && queue->gathering.count * 2 >= queue->reads.limits.concurrent;
}

static SB_RESULT start_flush(bridge_queue *queue)
{
    if (queue->flushing.count || !queue->gathering.count)
        return SB_OK;
    flush_group emptied = queue->flushing;
    queue->flushing = queue->gathering;
    queue->gathering = emptied;
    return channel_request(&queue->journal, SB_MESSAGE(&(sb_flush_operations){}));
}

// While the disk is busy, journald's answer is what frees a slot.
static int64_t next_due(const bridge_queue *queue)
{
    int64_t due = INT64_MAX, now = os_elapsed();
    for (const bridge_operation *each = queue->waiting; each; each = each->next) {
        if (can_go_on(queue, each, now) || (!each->waits && has_free_slot(queue, 0)))
            return now;
        if (each->waits && has_free_slot(queue, 0))
            due = SB_MIN(due, each->deadline);
    }
    return due;
}

sb_error queue_advance(bridge_queue *queue, int64_t *due)
{
    int64_t began = os_elapsed(), idle = (int64_t)queue->reads.limits.snapshot_idle_ms * SB_MILLISECOND;
    snapshots_expire(&queue->reads.snapshots, began - idle);
    SB_TRY(admit(queue));
    int64_t now = began;
    for (bridge_operation **link = &queue->waiting; *link && now - began < TURN && !is_worth_a_flush(queue);
         now = os_elapsed()) {
        bool goes = can_go_on(queue, *link, now);
        sb_error error = goes ? perform(queue, *link) : SB_OK;
        if (goes && !(*link)->waits)
            SB_TRY(finish(queue, link, error));
        else
            link = &(*link)->next;
    }
    SB_TRY(start_flush(queue));
    int64_t oldest = snapshots_expire(&queue->reads.snapshots, INT64_MIN), next = next_due(queue);
    *due = oldest == INT64_MAX ? next : SB_MIN(next, oldest + idle);
    return SB_OK;
}

sb_error queue_take_flush(bridge_queue *queue)
{
    SB_TRY(channel_await_done(&queue->journal));
    sb_error error = os_send(queue->relay, buffer_bytes(&queue->flushing.replies));
    buffer_resize(&queue->flushing.replies, 0);
    queue->flushing.count = 0;
    return error_unless(error, SB_CLOSED); // the run is over, as its stream will tell
}

sb_error queue_settle(bridge_queue *queue)
{
    while (queue->gathering.count || queue->flushing.count) {
        SB_TRY(start_flush(queue));
        SB_TRY(queue_take_flush(queue));
    }
    return SB_OK;
}
