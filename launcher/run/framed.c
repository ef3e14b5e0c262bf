#include "launcher/run/framed.h"

#include "common/os/system.h"
#include "common/wire/serve.h"

enum { PIECE = 64 * 1024 };

static void *pump_output(void *argument)
{
    sb_framed *self = argument;
    uint8_t piece[PIECE];
    for (int turn = 0, ready; self->outputs[0] != OS_NONE || self->outputs[1] != OS_NONE; turn = !turn) {
        // In alternating order, or a flood on one would hold the other back.
        if (os_wait_readable((os_handle[]){self->outputs[turn], self->outputs[!turn]}, 2, OS_FOREVER, &ready))
            break;
        int which = ready ? !turn : turn;
        size_t got = 0;
        if (os_receive(self->outputs[which], piece, sizeof piece, &got) || !got ||
            (self->wanted &&
             channel_request(&self->replies, SB_MESSAGE(&(sb_run_output){which, {piece, got}}))))
            os_close(&self->outputs[which]);
    }
    os_close(&self->outputs[0]);
    os_close(&self->outputs[1]);
    buffer_release(&self->replies.unsent);
    os_close(&self->output_over[1]);
    return NULL;
}

static void *pump_input(void *argument)
{
    sb_framed *self = argument;
    sb_channel frames = channel_open("the host", os_inherited(STREAM_COMMAND), OS_NONE);
    frames.shared = true;
    for (bool more = true; more;) {
        SB_SCOPED_ARENA arena = {0};
        sb_message message;
        if (channel_receive(&frames, &arena, SB_ALLOWED(run_input_schema), &message))
            break;
        const sb_run_input *piece = message.body;
        if (self->input != OS_NONE && os_send(self->input, piece->data))
            os_close(&self->input); // what the command no longer reads is dropped
        more = !piece->last;
    }
    os_close(&self->input);
    buffer_release(&frames.received);
    os_close(&self->input_over[1]);
    return NULL;
}

sb_error framed_begin(sb_framed *framed, os_handle replies, os_handle streams[3])
{
    framed->replies = channel_open("the host", OS_NONE, replies);
    framed->input_over[0] = OS_NONE;
    SB_TRY(os_pipe(&streams[0], &framed->input));
    SB_TRY(os_pipe(&framed->outputs[0], &streams[1]));
    SB_TRY(os_pipe(&framed->outputs[1], &streams[2]));
    SB_TRY(os_pipe(&framed->output_over[0], &framed->output_over[1]));
    return os_start_thread(pump_output, framed);
}

sb_error framed_start(sb_framed *framed, const sb_view_plan *plan)
{
    framed->wanted = plan->stream_output;
    if (!plan->has_input) {
        os_close(&framed->input);
        return SB_OK;
    }
    SB_TRY(os_pipe(&framed->input_over[0], &framed->input_over[1]));
    sb_error error = os_start_thread(pump_input, framed);
    if (error)
        os_close(&framed->input_over[1]);
    return error;
}

static void await_end(os_handle *stream)
{
    uint8_t none;
    size_t got;
    if (*stream != OS_NONE)
        sb_ignore(os_receive(*stream, &none, 1, &got));
    os_close(stream);
}

void framed_await_output(sb_framed *framed)
{
    if (framed->wanted)
        await_end(&framed->output_over[0]);
}

void framed_await_input(sb_framed *framed)
{
    await_end(&framed->input_over[0]);
}
