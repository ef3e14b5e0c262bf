// The command that the self-test runs, inside a sandbox and out: `maintain --probe ACTION OPERAND...`.
// It is maintain itself, so that the test depends on no other program. It has its caller's rights only.
#pragma once

#include <stdbool.h>

#define PROBE_OPTION "--probe"
// What `write` puts in each file.
#define PROBE_TEXT "written by the probe\n"

// The one byte that it prints. A probe that never ran prints neither, and so proves nothing.
enum { PROBE_SUCCEEDED = 'y', PROBE_FAILED = 'n' };

// A table ends in {0}.
typedef struct {
    const char *name;
    bool (*attempt)(const char *operand);
    bool stays; // after it has succeeded, until it is ended
} probe_action;

// Those that only this system has.
extern const probe_action machine_probes[];

// False if the command line is not a probe's.
bool probe_answered(int argc, char **argv);
