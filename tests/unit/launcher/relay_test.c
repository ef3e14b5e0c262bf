#include "launcher/run/linux/relay.h"

#include "common/os/stream.h"
#include "tests/unit/support/fixture.h"

#include <fcntl.h>
#include <signal.h>
#include <unistd.h>

static void begin(void)
{
    fixture_begin();
    signal(SIGPIPE, SIG_IGN);
}

TestSuite(relay, .init = begin, .fini = fixture_end, .timeout = 60);

static relay_output output;
static relay_input input;
static os_handle finished, stop, command;

static sb_bytes noise(size_t size)
{
    uint8_t *bytes = arena_alloc(&fixture_arena, size);
    for (size_t i = 0; i < size; i++)
        bytes[i] = (uint8_t)fixture_random(256);
    return (sb_bytes){bytes, size};
}

// Fewer only at the end of the stream.
static sb_bytes take(os_handle stream, size_t size)
{
    uint8_t *bytes = arena_alloc(&fixture_arena, size + 1);
    size_t total = 0;
    for (size_t got = 1; got && total < size; total += got)
        ASSERT_OK(os_receive(stream, bytes + total, size - total, &got));
    return (sb_bytes){bytes, total};
}

static const char *take_text(os_handle stream, size_t size)
{
    return (const char *)take(stream, size).data;
}

static void await_finish(void)
{
    cr_assert_eq(take(finished, 1).size, 0);
}

static void start_output(os_handle to)
{
    output.to = to;
    ASSERT_OK(os_pipe(&output.from, &command));
    ASSERT_OK(os_pipe(&finished, &output.finished));
    ASSERT_OK(relay_start_output(&output));
}

static void start_input(os_handle from)
{
    input.from = dup(from);
    ASSERT_OK(os_pipe(&command, &input.to));
    cr_assert_eq(fcntl(input.to, F_SETFL, O_NONBLOCK), 0);
    input.unread = command;
    ASSERT_OK(os_pipe(&input.stop, &stop));
    ASSERT_OK(os_pipe(&finished, &input.finished));
    ASSERT_OK(relay_start_input(&input));
}

static void end_command(void)
{
    os_close(&stop);
    await_finish();
}

static os_handle pipe_holding(sb_bytes content)
{
    OS_SCOPED os_handle writing = OS_NONE;
    os_handle reading;
    ASSERT_OK(os_pipe(&reading, &writing));
    cr_assert_geq(fcntl(writing, F_SETPIPE_SZ, (int)content.size), (int)content.size);
    ASSERT_OK(os_send(writing, content));
    return reading;
}

Test(relay, output_reaches_a_file_whole)
{
    os_handle file;
    sb_bytes sent = noise(300001);
    ASSERT_OK(os_open_output("out", &file));
    start_output(file);
    ASSERT_OK(os_send(command, sent));
    os_close(&command);
    await_finish();
    cr_expect(bytes_equal(fixture_read_bytes("out"), sent));
}

Test(relay, output_reaches_a_pipe_as_it_is_written_even_one_that_does_not_block)
{
    os_handle reading, writing;
    ASSERT_OK(os_pipe(&reading, &writing));
    cr_assert_eq(fcntl(writing, F_SETFL, O_NONBLOCK), 0);
    start_output(writing);
    for (int round = 0; round < 60; round++) {
        sb_bytes sent = noise(1 + fixture_random(50000));
        ASSERT_OK(os_send(command, sent));
        cr_assert(bytes_equal(take(reading, sent.size), sent));
    }
    os_close(&command);
    cr_expect_eq(take(reading, 1).size, 0);
    await_finish();
}

Test(relay, a_reader_that_leaves_breaks_the_commands_pipe)
{
    os_handle reading, writing;
    ASSERT_OK(os_pipe(&reading, &writing));
    os_close(&reading);
    start_output(writing);
    sb_ignore(os_send(command, bytes_of("lost")));
    await_finish();
    ASSERT_FAILS(SB_CLOSED, os_send(command, bytes_of("more")));
}

Test(relay, input_arrives_whole_and_then_ends)
{
    sb_bytes sent = noise(200001);
    start_input(pipe_holding(sent));
    cr_expect(bytes_equal(take(command, sent.size + 1), sent));
    end_command();
}

Test(relay, what_the_command_leaves_of_a_pipe_stays_there)
{
    os_handle caller = pipe_holding(bytes_of("first\nsecond\n"));
    start_input(caller);
    cr_expect_str_eq(take_text(command, 6), "first\n");
    end_command();
    cr_expect_str_eq(take_text(caller, 100), "second\n");
}

Test(relay, a_file_is_wound_back_to_what_the_command_has_read)
{
    fixture_write_bytes("in", noise(300000));
    os_handle caller = fixture_open("in");
    start_input(caller);
    take(command, 70001);
    end_command();
    cr_expect_eq(lseek(caller, 0, SEEK_CUR), 70001);
}

Test(relay, a_silent_caller_does_not_outlast_the_command)
{
    os_handle reading, writing;
    ASSERT_OK(os_pipe(&reading, &writing));
    start_input(reading);
    end_command();
    ASSERT_OK(os_send(writing, bytes_of("later")));
    cr_expect_str_eq(take_text(reading, 5), "later");
}
