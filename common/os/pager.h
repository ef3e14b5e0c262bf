// The person's pager, which only a host starts.
#pragma once

#include "common/os/process.h"

// Runs a command line in the system's shell, with `terminal` as its output. With NULL it is the system's
// usual pager, and SB_NOT_FOUND if that is missing. It ends once `input` is closed and the person has left
// it. Until os_pager_end, the terminal's signals are the pager's alone.
SB_RESULT os_pager_begin(const char *command, os_handle terminal, os_handle *input, os_process *process);
// Closes `input`, and waits. False if the command could not be run.
bool os_pager_end(os_handle *input, os_process process);
