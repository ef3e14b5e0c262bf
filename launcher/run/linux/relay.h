// Carries bytes between the caller's streams and the command's. The command never holds the caller's
// own: through /proc it could reopen a file or pipe the other way, change its mode, or type into a
// terminal. Each direction has a thread, so that a slow reader never delays a timeout.
#pragma once

#include "common/os/handle.h"
#include "launcher/run/excerpt.h"

typedef struct {
    os_handle from;
    os_handle to;
    os_handle finished; // closed when the last byte is through
    sb_excerpt excerpt;
} relay_output;

typedef struct {
    os_handle from;
    os_handle to;     // does not block
    os_handle unread; // the command's end, to see what it left; OS_NONE for a terminal
    os_handle stop;   // its end of file says that the command is over
    os_handle finished;
} relay_input;

// Each takes over its handles, and must stay where it is until it has finished.
SB_RESULT relay_start_output(relay_output *output);
// Input that the command does not read is left for the caller's next reader where that can be done:
// in a file, and in the first 64 KiB of a pipe.
SB_RESULT relay_start_input(relay_input *input);
