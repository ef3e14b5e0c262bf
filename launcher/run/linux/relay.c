#include "launcher/run/linux/relay.h"

#include "common/os/linux/native.h"
#include "common/os/stream.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/ioctl.h>

enum { PIECE = 64 * 1024, ONE_PAGE = 4096, LARGE_PIPE = 1024 * 1024, END_OF_TEXT = 4 };

// Between two pipes the kernel only passes pages along. False if these are not two such pipes.
static bool pass_pages(const relay_output *output)
{
    if (fcntl(output->to, F_GETPIPE_SZ) < 0)
        return false;
    ssize_t moved;
    for (size_t total = 0; (moved = splice(output->from, NULL, output->to, NULL, LARGE_PIPE, 0)) > 0;
         total += (size_t)moved)
        if (total < LARGE_PIPE && total + (size_t)moved >= LARGE_PIPE)
            fcntl(output->from, F_SETPIPE_SZ, LARGE_PIPE);
    return moved == 0 || errno == EPIPE;
}

static void *pump_output(void *argument)
{
    relay_output *output = argument;
    uint8_t piece[PIECE];
    size_t got;
    bool open = output->excerpt.limit || !pass_pages(output);
    while (open && !os_receive(output->from, piece, sizeof piece, &got) && got) {
        excerpt_add(&output->excerpt, (sb_bytes){piece, got});
        open = !os_send(output->to, (sb_bytes){piece, got});
    }
    // If the caller has stopped reading, this gives the command the broken pipe that it expects.
    os_close(&output->from);
    os_close(&output->to);
    os_close(&output->finished);
    return NULL;
}

sb_error relay_start_output(relay_output *output)
{
    return os_start_thread(pump_output, output);
}

// False once the command is over.
static bool wait_for(const relay_input *input, os_handle stream, short events)
{
    struct pollfd watched[] = {{input->stop, POLLIN, 0}, {stream, events, 0}};
    return TEMP_FAILURE_RETRY(poll(watched, 2, -1)) > 0 && !watched[0].revents;
}

static size_t left_unread(const relay_input *input)
{
    int count = 0;
    return ioctl(input->unread, FIONREAD, &count) == 0 ? (size_t)count : 0;
}

// Shows the command one page at a time, and takes from the caller's pipe only what it has read: a
// pipe of one page is writable only when it is empty. False once the command is over.
static bool lend_pages(const relay_input *input, uint8_t *piece)
{
    if (input->unread == OS_NONE || fcntl(input->from, F_GETPIPE_SZ) < 0 ||
        fcntl(input->to, F_SETPIPE_SZ, ONE_PAGE) < 0)
        return true;
    for (ssize_t total = 0, shown; total < PIECE; total += shown) {
        if (!wait_for(input, input->from, POLLIN))
            return false;
        if ((shown = tee(input->from, input->to, PIECE, SPLICE_F_NONBLOCK)) <= 0)
            break;
        bool running = wait_for(input, input->to, POLLOUT);
        size_t taken = (size_t)shown - SB_MIN(left_unread(input), (size_t)shown);
        if ((taken && read(input->from, piece, taken) < 0) || !running)
            return false;
    }
    fcntl(input->to, F_SETPIPE_SZ, PIECE);
    return true;
}

// Returns how many bytes it has read and not delivered.
static size_t copy_input(const relay_input *input, uint8_t *piece)
{
    for (ssize_t got; wait_for(input, input->from, POLLIN);) {
        if ((got = read(input->from, piece, PIECE)) < 0 && (errno == EAGAIN || errno == EINTR))
            continue;
        if (got <= 0)
            break;
        for (ssize_t sent = 0, count; sent < got; sent += SB_MAX(count, 0))
            if (!wait_for(input, input->to, POLLOUT) ||
                ((count = write(input->to, piece + sent, (size_t)(got - sent))) < 0 && errno != EAGAIN))
                return (size_t)(got - sent);
    }
    return 0;
}

static void *pump_input(void *argument)
{
    relay_input *input = argument;
    uint8_t piece[PIECE];
    size_t undelivered = lend_pages(input, piece) ? copy_input(input, piece) : 0;
    // A terminal's input ends with a key: one to finish a line that was begun, and one to end it all.
    if (input->unread == OS_NONE && wait_for(input, input->to, POLLOUT))
        sb_ignore(os_send(input->to, (sb_bytes){(const uint8_t[]){END_OF_TEXT, END_OF_TEXT}, 2}));
    if (input->unread != OS_NONE)
        os_close(&input->to);
    if (input->unread != OS_NONE && lseek(input->from, 0, SEEK_CUR) > 0 && !wait_for(input, OS_NONE, 0))
        lseek(input->from, -(off_t)(undelivered + left_unread(input)), SEEK_CUR);
    os_close(&input->from);
    os_close(&input->finished);
    return NULL;
}

sb_error relay_start_input(relay_input *input)
{
    return os_start_thread(pump_input, input);
}
