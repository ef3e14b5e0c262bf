// The launcher's ends of the command's three streams.
#pragma once

#include "launcher/run/linux/init.h"
#include "launcher/run/linux/relay.h"

typedef struct {
    relay_input input;
    relay_output output;
    relay_output errors;
    os_handle hand_over;
    os_handle terminal; // its master side, if the command has one
    os_handle stop;
    os_handle finished; // ends once every byte has been relayed
} command_streams;

// Before init is forked. Fills in init's ends.
SB_RESULT streams_create(command_streams *streams, bool framed, init_order *order);
// After the fork, each side closes what belongs to the other.
void streams_keep_inside(command_streams *streams);
void streams_keep_outside(command_streams *streams, init_order *order);
SB_RESULT streams_start(command_streams *streams, const os_handle outside[3], bool pty);
// The command is over: takes no more input.
void streams_stop(command_streams *streams);
