// The command's streams as frames, so that one set of pipes can serve run after run. The sandbox sees
// only three ordinary pipes.
#pragma once

#include "common/wire/channel.h"

#include <stdatomic.h>

typedef struct {
    os_handle input;      // to the command
    os_handle outputs[2]; // from it
    sb_channel replies;
    atomic_bool wanted;
    os_handle output_over[2], input_over[2]; // pipes that end when a thread has finished
} sb_framed;

// `streams` are the sandbox's ends, which it has to close. `framed` must stay where it is.
SB_RESULT framed_begin(sb_framed *framed, os_handle replies, os_handle streams[3]);
// Before the command starts. From now on the replies are ours, if the plan asks for its output.
SB_RESULT framed_start(sb_framed *framed, const sb_view_plan *plan);
// Once the sandbox has closed its ends: waits until the last piece is out.
void framed_await_output(sb_framed *framed);
// Waits for the input's last frame, so that the next run does not get the rest of this one's.
void framed_await_input(sb_framed *framed);
