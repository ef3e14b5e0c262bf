#include "launcher/run/bridge_relay.h"

#include "common/base/digest.h"
#include "common/os/system.h"
#include "common/wire/frame.h"
#include "launcher/run/bridge_environment.h"
#include "tests/unit/support/fixture.h"

static bridge_relay relay;

static void begin(void)
{
    fixture_begin();
    relay.limits = (sb_bridge_limits){
        .request_bytes = 512, .reply_bytes = SB_MIB, .concurrent = 2, .reply_timeout_ms = 5};
}

static void end(void)
{
    bridge_relay_release(&relay);
    fixture_end();
}

TestSuite(bridge_relay, .init = begin, .fini = end);

// The last one, if there is any.
static sb_bridge_reply take_replies(bridge_client *client)
{
    sb_bytes stream = outbox_unsent(&client->outbox), encoded;
    sb_bridge_reply reply = {0};
    size_t size = stream.size;
    while (frame_take(&stream, &encoded))
        sb_ignore(message_decode_into(&fixture_arena, encoded, bridge_reply_schema, &reply));
    outbox_advance(&client->outbox, size);
    return reply;
}

static bridge_client *join(void)
{
    bridge_client *client = bridge_relay_join(&relay, 7, "test");
    take_replies(client);
    return client;
}

// A byte at a time, as a stream may bring it.
static const char *ask(bridge_client *client, int64_t now)
{
    SB_SCOPED_BUFFER frame = {0};
    const char *id = id_new_uuid(&fixture_arena);
    frame_add(&frame, SB_MESSAGE(&(sb_bridge_request){BRIDGE_VERSION, id, BRIDGE_STAT}));
    for (size_t i = 0; i < frame.size; i++) {
        bridge_relay_hear_client(client, (sb_bytes){frame.data + i, 1});
        bridge_relay_advance(&relay, now);
    }
    return id;
}

static void answer(const bridge_client *client, const char *id, size_t size)
{
    SB_SCOPED_ARENA arena = {0};
    SB_SCOPED_BUFFER frames = {0};
    frame_add(&frames, SB_MESSAGE(&(sb_bridge_route){client->number, id}));
    frame_add(&frames, SB_MESSAGE(&(sb_bridge_reply){id, OPERATION_SUCCEEDED,
                                                     .data = {arena_alloc(&arena, size), size}}));
    bridge_relay_hear_reader(&relay, (sb_bytes){frames.data, frames.size - 1});
    bridge_relay_hear_reader(&relay, (sb_bytes){frames.data + frames.size - 1, 1});
}

Test(bridge_relay, a_request_waits_for_room_and_for_replies_to_be_read)
{
    bridge_client *client = join(), *other = join();
    const char *first = ask(client, 0);
    for (int i = 0; i < 10; i++)
        ask(client, 0);
    cr_assert(client->asked_count == 2 && !bridge_relay_listens(&relay, client));
    answer(client, first, 1);
    ask(other, 0);
    cr_assert(client->asked_count == 1 && other->asked_count == 1);
    cr_assert_str_eq(take_replies(client).request_id, first);
    bridge_relay_advance(&relay, 0);
    cr_assert(client->asked_count == 2 && !relay.verdict.code);
}

Test(bridge_relay, no_request_is_left_without_an_answer_while_the_reader_is_stuck)
{
    bridge_client *client = join();
    const char *first = ask(client, 0);
    ask(client, 0);
    cr_assert_eq(bridge_relay_advance(&relay, 1), 5 * SB_MILLISECOND);
    cr_assert_eq(bridge_relay_advance(&relay, SB_SECOND), INT64_MAX);
    cr_assert_str_eq(take_replies(client).code, "ETIMEDOUT");
    const char *third = ask(client, SB_SECOND);
    cr_assert_str_eq(take_replies(client).request_id, third);
    answer(client, first, 1);
    cr_assert(client->asked_count == 1 && !outbox_unsent(&client->outbox).size);
}

Test(bridge_relay, stalled_clients_are_bounded_together)
{
    size_t dismissed = 0;
    for (int i = 0; i < 20; i++) {
        bridge_client *client = join();
        answer(client, ask(client, 0), SB_OUTPUT_MAX);
    }
    for (size_t i = 0; i < relay.client_count; i++)
        dismissed += relay.clients[i]->dismissed;
    cr_assert_eq(dismissed, 2);
}

Test(bridge_relay, connections_are_bounded)
{
    for (int i = 0; i < BRIDGE_CLIENTS_MAX; i++)
        join();
    cr_assert_null(bridge_relay_join(&relay, 7, ""));
    bridge_relay_leave(&relay, relay.clients[3]);
    cr_assert_not_null(bridge_relay_join(&relay, 7, ""));
}

Test(bridge_relay, the_clients_come_last_on_the_paths)
{
    sb_texts given = TEXTS_OF("PATH=/a", "YCODE_SANDBOX_BRIDGE=/old", "PYTHONPATH=");
    sb_texts all = bridge_environment(&fixture_arena, given, "/c", "/s", ':');
    const char *expected[] = {"PATH=/a:/c", "PYTHONPATH=/c", "YCODE_SANDBOX_BRIDGE=/c/client.cjs",
                              "YCODE_SANDBOX_BRIDGE_ADDRESS=/s"};
    cr_assert(all.count == SB_COUNT(expected) && !all.items[all.count]);
    for (size_t i = 0; i < all.count; i++)
        cr_assert_str_eq(all.items[i], expected[i]);
}
