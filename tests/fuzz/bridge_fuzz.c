// Any bytes from a client, through the relay and the reader's queue, give whole replies or a breach, and
// never a hidden byte.
#include "common/base/text.h"
#include "common/wire/frame.h"
#include "fsreader/bridge/queue.h"
#include "launcher/run/bridge_relay.h"
#include "tests/fuzz/fuzz.h"
#include "tests/fuzz/stored.h"

#define SECRET "\x01hidden\x02"

static const sb_bridge_limits limits = {.request_bytes = 512,
                                        .reply_bytes = 8192,
                                        .chunk_bytes = 16,
                                        .concurrent = 3,
                                        .requests = 12,
                                        .snapshots = 2,
                                        .snapshot_bytes = 100,
                                        .snapshot_idle_ms = 60000,
                                        .directory_entries = 3,
                                        .read_timeout_ms = 60000,
                                        .reply_timeout_ms = 60000};

static struct {
    sb_site site;
    read_view view;
    os_handle from_journal, to_queue, records, from_queue, to_relay;
} rig;

static void set_up(void)
{
    sb_site *site = &rig.site;
    site->workspace = stored_directory();
    REQUIRE(!os_resolve(&site->arena, arena_format(&site->arena, "/proc/self/fd/%d", (int)site->workspace),
                        &site->workspace_path));
    stored_put(site->workspace, "a", bytes_of("a file that takes more than one chunk to send"));
    stored_put(site->workspace, "b", bytes_of(""));
    stored_put(site->workspace, ".env", bytes_of(SECRET));
    REQUIRE(!error_unless(os_make_link(site->workspace, "c", ".env"), SB_EXISTS));
    rig.view = read_view_new(&site->arena, site, &(sb_policy){0});
    REQUIRE(!os_pipe(&rig.from_journal, &rig.to_queue) && !os_pipe(&rig.from_queue, &rig.to_relay));
    REQUIRE(!os_open_output("/dev/null", &rig.records));
}

// Plays journald, and carries the replies back.
static bool flush(bridge_queue *queue, bridge_relay *relay)
{
    int64_t due;
    REQUIRE(!queue_advance(queue, &due));
    if (!queue->flushing.count)
        return false;
    static uint8_t piece[64 * 1024];
    size_t got;
    SB_SCOPED_BUFFER done = {0};
    frame_add(&done, SB_MESSAGE(&(sb_done){}));
    REQUIRE(queue->flushing.replies.size < sizeof piece);
    REQUIRE(!os_send(rig.to_queue, buffer_bytes(&done)) && !queue_take_flush(queue));
    REQUIRE(!os_receive(rig.from_queue, piece, sizeof piece, &got));
    bridge_relay_hear_reader(relay, (sb_bytes){piece, got});
    return true;
}

// False after a replay, which only the reader can tell.
static bool forward(sb_arena *arena, bridge_relay *relay, bridge_queue *queue)
{
    sb_bytes stream = outbox_unsent(&relay->to_reader), encoded;
    size_t size = stream.size;
    for (sb_bridge_call call; frame_take(&stream, &encoded);) {
        REQUIRE(!message_decode_into(arena, encoded, bridge_call_schema, &call));
        sb_error error = queue_accept(queue, &call);
        REQUIRE(!error ||
                (error->code == SB_BAD_FRAME && text_contains(bytes_of(error->message), "sent before")));
        if (error)
            return false;
    }
    outbox_advance(&relay->to_reader, size);
    return true;
}

static bool take_replies(sb_arena *arena, bridge_client *client)
{
    sb_bytes stream = outbox_unsent(&client->outbox), encoded;
    size_t size = stream.size;
    for (sb_message message; frame_take(&stream, &encoded);) {
        REQUIRE(encoded.size <= limits.reply_bytes);
        REQUIRE(
            !message_decode(arena, encoded, SB_ALLOWED(bridge_limits_schema, bridge_reply_schema), &message));
        const sb_bridge_reply *reply = SB_AS(bridge_reply, message);
        if (!reply)
            continue;
        REQUIRE(reply->state >= OPERATION_SUCCEEDED &&
                (reply->state == OPERATION_SUCCEEDED) == !*reply->code);
        REQUIRE(reply->data.size <= limits.chunk_bytes && reply->offset + reply->data.size <= reply->size);
        REQUIRE(!text_contains(reply->data, "\x01") && !text_contains(reply->data, ".env"));
    }
    REQUIRE(!stream.size);
    outbox_advance(&client->outbox, size);
    return size;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    if (!rig.site.workspace_path)
        set_up();
    SB_SCOPED_ARENA arena = {0};
    bridge_relay relay = {.limits = limits};
    bridge_queue queue = {
        .reads = {limits, {64, "bridgeFileBytes"}, rig.view}, .relay = rig.to_relay, .last = &queue.waiting};
    queue.journal = channel_open("journald", rig.from_journal, rig.records);
    bridge_client *client = bridge_relay_join(&relay, 2, "fuzzer");
    bridge_relay_hear_client(client, (sb_bytes){data, size});
    for (bool going = true; going && !relay.verdict.code;) {
        going = take_replies(&arena, client);
        bridge_relay_advance(&relay, 0);
        going = forward(&arena, &relay, &queue) && (flush(&queue, &relay) || going);
        REQUIRE(client->asked_count <= limits.concurrent &&
                queue.reads.snapshots.bytes <= limits.snapshot_bytes);
        REQUIRE(queue.reads.snapshots.open.count <= limits.snapshots);
    }
    bridge_relay_leave(&relay, client);
    REQUIRE(!relay.verdict.code || text_equal(relay.verdict.code, "bridge-protocol"));
    REQUIRE(!queue_cancel(&queue, EVERY_CLIENT) && !queue.waiting && !queue.reads.snapshots.bytes);

    rig.view = queue.reads.view;
    sb_buffer *buffers[] = {&queue.gathering.replies, &queue.flushing.replies, &queue.journal.unsent,
                            &queue.journal.received};
    for (size_t i = 0; i < SB_COUNT(buffers); i++)
        buffer_release(buffers[i]);
    arena_release(&queue.reads.ledger.arena);
    arena_release(&queue.reads.snapshots.arena);
    arena_release(&queue.reads.refusals.arena);
    bridge_relay_release(&relay);
    errors_release();
    return 0;
}
