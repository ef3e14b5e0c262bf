#include "common/wire/serve.h"

#include "tests/unit/common/wire.h"
#include "tests/unit/support/fixture.h"

FIXTURE_SUITE(serve);

#define UNDO "\0\0\0\026\222\244undo\201\253transaction\242ab"
#define VERIFY "\0\0\0\011\222\246verify\200"
#define REDO "\0\0\0\007\222\244redo\200"

static int handled;

static sb_error echo_undo(const sb_call *call)
{
    ++*(int *)call->role;
    return SB_SEND(call->peer, &(sb_outcome){.transaction = ((const sb_undo *)call->request)->transaction});
}

static sb_error fail_verify(const sb_call *call)
{
    ++*(int *)call->role;
    return error_new(SB_DAMAGED, "as it was told to");
}

static int serve_stream(sb_bytes requests, sb_error unready)
{
    static const sb_route routes[] = {{verify_schema, fail_verify}, {undo_schema, echo_undo}, {0}};
    fixture_write_bytes("requests", requests);
    SCOPED_CHANNEL peer = wire_between("requests", "replies");
    return serve(&peer, routes, &handled, unready);
}

static SB_RESULT next_reply(sb_channel *host)
{
    sb_outcome outcome = {0};
    SB_TRY(channel_expect(host, &fixture_arena, outcome_schema, &outcome));
    cr_expect_str_eq(outcome.transaction, "ab");
    return SB_OK;
}

Test(serve, a_failed_request_does_not_end_the_channel)
{
    cr_expect_eq(serve_stream(LITERAL_BYTES(UNDO VERIFY UNDO), SB_OK), 0);
    SCOPED_CHANNEL host = wire_between("replies", NULL);
    ASSERT_OK(next_reply(&host));
    ASSERT_FAILS(SB_DAMAGED, next_reply(&host));
    ASSERT_OK(next_reply(&host));
    cr_expect_not(channel_has_unread(&host));
    cr_expect_eq(handled, 3);
}

static void expect_refusal(sb_bytes requests, sb_error unready, sb_code code)
{
    cr_expect_eq(serve_stream(requests, unready), 1);
    SCOPED_CHANNEL host = wire_between("replies", NULL);
    ASSERT_FAILS(code, next_reply(&host));
    cr_expect_not(channel_has_unread(&host));
    cr_expect_eq(handled, 0);
}

Test(serve, a_message_without_a_route_ends_the_channel)
{
    expect_refusal(LITERAL_BYTES(REDO UNDO), SB_OK, SB_BAD_FRAME);
}

Test(serve, a_bad_frame_ends_the_channel_with_its_name)
{
    expect_refusal(LITERAL_BYTES("\0\0\0\1\301" UNDO), SB_OK, SB_BAD_FRAME);
    expect_refusal(LITERAL_BYTES("\377\377\377\377" UNDO), SB_OK, SB_FRAME_TOO_LARGE);
    expect_refusal(LITERAL_BYTES("\0\0\1\0" UNDO), SB_OK, SB_FRAME_TRUNCATED);
}

Test(serve, a_role_that_is_not_ready_only_says_why)
{
    expect_refusal(LITERAL_BYTES(UNDO), error_new(SB_ISOLATION, "not confined"), SB_ISOLATION);
}
