// Carries bytes between the caller's streams and the command's, which are pipes or a pseudo console of its
// own. Each direction has a thread, so that a slow reader never delays a timeout.
#pragma once

#include "common/os/windows/native.h"
#include "launcher/run/excerpt.h"

typedef struct {
    os_handle from;
    os_handle to;
    HANDLE thread;
    sb_excerpt excerpt;
} stream_relay;

// It must stay where it is until this process ends.
typedef struct {
    stream_relay input, output, errors;
    HANDLE stop;
    HPCON console;
    HANDLE inside[3]; // the command's ends, without a console
} command_streams;

// Takes over the caller's three.
command_streams streams_of(const os_handle callers[3]);
SB_RESULT streams_start(command_streams *streams, const sb_view_plan *plan);
// Once the command has its ends, or will not need them.
void streams_let_go(command_streams *streams);
void streams_resize(const command_streams *streams, uint64_t rows, uint64_t columns);
// The command is over, or never started. What it wrote goes on to the caller, until both threads have ended.
void streams_stop(command_streams *streams);
