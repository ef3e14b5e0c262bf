#include "common/os/stream.h"

#include "common/os/system.h"
#include "tests/unit/support/fixture.h"

#include <fcntl.h>
#include <signal.h>

FIXTURE_SUITE(os_stream);

typedef struct {
    os_handle reading, writing;
    sb_bytes sent;
    sb_buffer received;
} transfer;

static sb_error send_or_receive(void *context, size_t side, size_t end)
{
    (void)end;
    transfer *both = context;
    if (side == 0)
        return os_send(both->writing, both->sent);
    for (size_t got; both->received.size < both->sent.size;) {
        SB_TRY(os_receive(both->reading, buffer_reserve(&both->received, 1000), 1000, &got));
        buffer_resize(&both->received, both->received.size + got);
    }
    return SB_OK;
}

Test(os_stream, a_non_blocking_pipe_carries_more_than_it_holds)
{
    transfer both = {.sent = bytes_of(fixture_repeat("0123456", 100000))};
    ASSERT_OK(os_pipe(&both.reading, &both.writing));
    cr_assert(fcntl(both.reading, F_SETFL, O_NONBLOCK) == 0 && fcntl(both.writing, F_SETFL, O_NONBLOCK) == 0);
    ASSERT_OK(os_parallel(2, 2, 1, send_or_receive, &both));
    cr_expect(bytes_equal(buffer_bytes(&both.received), both.sent));
    buffer_release(&both.received);
}

Test(os_stream, a_wait_sees_an_end_and_skips_missing_streams)
{
    os_handle streams[] = {OS_NONE, OS_NONE, OS_NONE}, writing;
    int ready;
    ASSERT_OK(os_pipe(&streams[1], &writing));
    ASSERT_OK(os_wait_readable(streams, SB_COUNT(streams), 0, &ready));
    cr_expect_eq(ready, -1);
    os_close(&writing);
    ASSERT_OK(os_wait_readable(streams, SB_COUNT(streams), OS_FOREVER, &ready));
    cr_expect_eq(ready, 1);
}

Test(os_stream, sending_to_nobody_is_a_closed_channel)
{
    os_handle reading, writing;
    (void)signal(SIGPIPE, SIG_IGN);
    ASSERT_OK(os_pipe(&reading, &writing));
    os_close(&reading);
    ASSERT_FAILS(SB_CLOSED, os_send(writing, bytes_of("x")));
}

Test(os_stream, an_endless_file_stops_at_the_limit)
{
    SB_SCOPED_BUFFER content = {0};
    ASSERT_FAILS(SB_LIMIT, os_slurp("/dev/zero", 10000, &content));
    cr_expect_lt(content.size, 20000);
}
