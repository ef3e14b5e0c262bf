#include "tests/unit/common/wire.h"
#include "tests/unit/support/fixture.h"

#include <signal.h>

FIXTURE_SUITE(channel);

#define DONE_FRAME "\0\0\0\7\222\244done\200"

static sb_message received;

static SB_RESULT receive(sb_channel *channel)
{
    return channel_receive(channel, &fixture_arena, SB_ALLOWED(done_schema, patch_piece_schema), &received);
}

static sb_channel reading(sb_bytes stream)
{
    fixture_write_bytes("stream", stream);
    return wire_between("stream", NULL);
}

Test(channel, a_frame_is_its_length_and_its_message)
{
    SCOPED_CHANNEL sender = wire_between(NULL, "stream");
    ASSERT_OK(SB_SEND(&sender, &(sb_done){}));
    cr_expect_eq(fixture_status("stream").size, 0);
    ASSERT_OK(channel_flush(&sender));
    cr_expect(bytes_equal(fixture_read_bytes("stream"), LITERAL_BYTES(DONE_FRAME)));
}

Test(channel, frames_of_any_size_arrive_in_order)
{
    sb_bytes pieces[200];
    SCOPED_CHANNEL sender = wire_between(NULL, "stream");
    for (size_t i = 0; i < SB_COUNT(pieces); i++) {
        const char *unit = arena_format(&fixture_arena, "%zu", i);
        pieces[i] = bytes_of(fixture_repeat(unit, fixture_random(i % 20 ? 500 : 100000)));
        ASSERT_OK(SB_SEND(&sender, &(sb_patch_piece){pieces[i]}));
    }
    ASSERT_OK(channel_flush(&sender));
    SCOPED_CHANNEL receiver = wire_between("stream", NULL);
    for (size_t i = 0; i < SB_COUNT(pieces); i++) {
        ASSERT_OK(receive(&receiver));
        cr_assert(bytes_equal(SB_AS(patch_piece, received)->text, pieces[i]));
    }
    ASSERT_FAILS(SB_CLOSED, receive(&receiver));
}

static void send_one_byte(sb_channel *channel)
{
    static size_t sent;
    ASSERT_OK(os_send(channel->output, (sb_bytes){(const uint8_t *)&DONE_FRAME[sent++], 1}));
}

Test(channel, a_frame_may_arrive_a_byte_at_a_time)
{
    SCOPED_CHANNEL loop = wire_between(NULL, NULL);
    ASSERT_OK(os_pipe(&loop.input, &loop.output));
    loop.waiting = send_one_byte;
    ASSERT_OK(receive(&loop));
    cr_expect_eq(received.schema, done_schema());
    cr_expect_not(channel_has_unread(&loop));
}

Test(channel, a_second_frame_is_known_to_be_waiting)
{
    SCOPED_CHANNEL channel = reading(LITERAL_BYTES(DONE_FRAME DONE_FRAME));
    ASSERT_OK(receive(&channel));
    cr_expect(channel_has_unread(&channel));
}

Test(channel, an_end_inside_a_frame_is_named)
{
    sb_bytes two = LITERAL_BYTES(DONE_FRAME DONE_FRAME);
    for (size_t size = two.size / 2 + 1; size < two.size; size++) {
        SCOPED_CHANNEL channel = reading((sb_bytes){two.data, size});
        ASSERT_OK(receive(&channel));
        ASSERT_FAILS(SB_FRAME_TRUNCATED, receive(&channel));
    }
}

Test(channel, a_claimed_length_takes_no_memory)
{
    SCOPED_CHANNEL over = reading(LITERAL_BYTES("\1\0\0\1x"));
    ASSERT_FAILS(SB_FRAME_TOO_LARGE, receive(&over));
    SCOPED_CHANNEL largest = reading(LITERAL_BYTES("\1\0\0\0x"));
    ASSERT_FAILS(SB_FRAME_TRUNCATED, receive(&largest));
    cr_expect_lt(over.received.capacity + largest.received.capacity, SB_MIB);
}

Test(channel, malformed_frames_are_named)
{
    const sb_bytes streams[] = {LITERAL_BYTES("\0\0\0\0"), LITERAL_BYTES("\0\0\0\1\301"),
                                LITERAL_BYTES("\0\0\0\7\222\244undo\200")};
    for (size_t i = 0; i < SB_COUNT(streams); i++) {
        SCOPED_CHANNEL channel = reading(streams[i]);
        ASSERT_FAILS(SB_BAD_FRAME, receive(&channel));
    }
}

Test(channel, an_oversized_message_is_not_sent_and_spoils_no_other)
{
    SCOPED_CHANNEL sender = wire_between(NULL, "stream");
    sb_patch_piece huge = {{arena_alloc(&fixture_arena, SB_FRAME_MAX), SB_FRAME_MAX}};
    ASSERT_OK(SB_SEND(&sender, &(sb_done){}));
    ASSERT_FAILS(SB_FRAME_TOO_LARGE, SB_SEND(&sender, &huge));
    ASSERT_OK(channel_finish(&sender, SB_OK));
    cr_expect(bytes_equal(fixture_read_bytes("stream"), LITERAL_BYTES(DONE_FRAME DONE_FRAME)));
}

Test(channel, a_failure_crosses_whole)
{
    sb_error sent = error_remedy(error_native(SB_CONFLICT, "swap", "a/b", 17, "Taken"), "Look at 100%%.");
    SCOPED_CHANNEL role = wire_between(NULL, "reply");
    ASSERT_OK(channel_finish(&role, error_about(sent, TEXTS_OF("one", "\xff"))));
    SCOPED_CHANNEL host = wire_between("reply", "request");
    sb_error got = ASSERT_FAILS(SB_CONFLICT, SB_TELL(&host, &(sb_verify){}));
    cr_expect_str_eq(got->message, sent->message);
    cr_expect_str_eq(got->remedy, "Look at 100%.");
    cr_expect_str_eq(got->operation, "swap");
    cr_expect_str_eq(got->path, "a/b");
    cr_expect_eq(got->native, 17);
    cr_assert_eq(got->paths.count, 2);
    cr_expect_str_eq(got->paths.items[1], "\xff");
}

static SB_RESULT ask_and_get(size_t outcomes, bool finished)
{
    SCOPED_CHANNEL role = wire_between(NULL, "reply");
    while (outcomes--)
        SB_TRY(SB_SEND(&role, &(sb_outcome){.changes = 3}));
    SB_TRY(finished ? channel_finish(&role, SB_OK) : channel_flush(&role));
    SCOPED_CHANNEL host = wire_between("reply", "request");
    sb_outcome outcome = {0};
    SB_TRY(SB_ASK(&host, &fixture_arena, &(sb_undo){0}, &outcome));
    cr_expect_eq(outcome.changes, 3);
    return SB_OK;
}

Test(channel, a_question_wants_exactly_one_answer_and_its_end)
{
    ASSERT_OK(ask_and_get(1, true));
    ASSERT_FAILS_SAYING(SB_BAD_FRAME, "sent no outcome", ask_and_get(0, true));
    ASSERT_FAILS(SB_BAD_FRAME, ask_and_get(2, true));
    ASSERT_FAILS_SAYING(SB_ROLE_DIED, "the peer", ask_and_get(1, false));
}

Test(channel, a_peer_that_left_is_still_heard)
{
    SCOPED_CHANNEL role = wire_between(NULL, "reply");
    ASSERT_OK(channel_finish(&role, error_new(SB_ISOLATION, "no Landlock")));
    SCOPED_CHANNEL host = wire_between("reply", NULL);
    os_handle unread;
    ASSERT_OK(os_pipe(&unread, &host.output));
    os_close(&unread);
    (void)signal(SIGPIPE, SIG_IGN);
    ASSERT_FAILS_SAYING(SB_ISOLATION, "no Landlock", SB_TELL(&host, &(sb_verify){}));
}
