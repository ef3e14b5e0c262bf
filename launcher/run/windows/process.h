// Starts the command. It is created suspended and in its Job, and runs only once both are checked.
#pragma once

#include "launcher/run/windows/command_line.h"
#include "launcher/run/windows/confinement.h"

typedef struct {
    sb_command_line command;
    const char *directory;
    sb_texts variables;
    HPCON console;     // if it has a terminal
    HANDLE streams[3]; // if not. They are all that it inherits, and the last two may be the same
} process_order;

// `*process` stays NULL, with the reason in `*refusal`, if Windows will not execute the program.
SB_RESULT process_start(const process_order *order, const sb_confinement *confinement, const sb_job *job,
                        HANDLE *process, sb_error *refusal);
