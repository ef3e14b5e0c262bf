#include "launcher/run/linux/streams.h"

#include "common/os/linux/native.h"
#include "common/wire/serve.h"
#include "launcher/run/linux/terminal.h"

#include <fcntl.h>
#include <sys/socket.h>
#include <sys/stat.h>

static SB_RESULT duplicate(os_handle stream, os_handle *copy)
{
    // Kept clear of the numbers that init closes and that the command is given.
    return linux_opened(fcntl(stream, F_DUPFD_CLOEXEC, STREAM_COMMAND + 3), "a stream", copy);
}

static bool same_stream(os_handle a, os_handle b)
{
    struct stat one, other;
    return fstat(a, &one) == 0 && fstat(b, &other) == 0 && one.st_dev == other.st_dev &&
           one.st_ino == other.st_ino;
}

sb_error streams_create(command_streams *streams, bool framed, init_order *order)
{
    *streams = (command_streams){.errors.from = OS_NONE, .terminal = OS_NONE};
    SB_TRY(os_pipe(&order->streams[0], &streams->input.to));
    LINUX_TRY(fcntl(streams->input.to, F_SETFL, O_NONBLOCK), "prepare", "a pipe");
    SB_TRY(os_pipe(&streams->output.from, &order->streams[1]));
    // After `2>&1`, one pipe keeps the two in order.
    if (!framed && same_stream(STREAM_COMMAND + 1, STREAM_COMMAND + 2))
        SB_TRY(duplicate(order->streams[1], &order->streams[2]));
    else
        SB_TRY(os_pipe(&streams->errors.from, &order->streams[2]));
    order->errors_apart = !framed && streams->errors.from != OS_NONE && isatty(STREAM_COMMAND + 1);

    int ends[2];
    LINUX_TRY(socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends), "create", "a socket pair");
    streams->hand_over = ends[0];
    order->hand_over = ends[1];
    return SB_OK;
}

void streams_keep_inside(command_streams *streams)
{
    os_close(&streams->input.to);
    os_close(&streams->output.from);
    os_close(&streams->errors.from);
    os_close(&streams->hand_over);
}

void streams_keep_outside(command_streams *streams, init_order *order)
{
    streams->input.unread = os_take(&order->streams[0]);
    os_close(&order->streams[1]);
    os_close(&order->streams[2]);
    os_close(&order->hand_over);
}

static SB_RESULT use_terminal(command_streams *streams)
{
    streams->terminal = terminal_receive(streams->hand_over);
    if (streams->terminal == OS_NONE)
        return SB_OK; // init will say why
    os_close(&streams->input.to);
    os_close(&streams->input.unread);
    os_close(&streams->output.from);
    streams->input.to = streams->terminal;
    return duplicate(streams->terminal, &streams->output.from);
}

sb_error streams_start(command_streams *streams, const os_handle outside[3], bool pty)
{
    streams->input.from = outside[0];
    streams->output.to = outside[1];
    streams->errors.to = outside[2];
    if (pty)
        SB_TRY(use_terminal(streams));
    SB_TRY(os_pipe(&streams->input.stop, &streams->stop));
    SB_TRY(os_pipe(&streams->finished, &streams->input.finished));
    SB_TRY(duplicate(streams->input.finished, &streams->output.finished));
    if (streams->errors.from == OS_NONE) {
        os_close(&streams->errors.to);
    } else {
        SB_TRY(duplicate(streams->input.finished, &streams->errors.finished));
        SB_TRY(relay_start_output(&streams->errors));
    }
    SB_TRY(relay_start_output(&streams->output));
    return relay_start_input(&streams->input);
}

void streams_stop(command_streams *streams)
{
    os_close(&streams->stop);
}
