// Keeps an eye on a run while its command works. The view hides only what the survey found, so a secret
// that appears later has to end the run; so does a draft that outgrows its limits.
//
// The drafter vouches for a run by holding the lock on its content directory. The launcher ends the run
// when that lock is free, which also covers the drafter's death and a host that is suspended.
#pragma once

#include "common/os/handle.h"
#include "common/wire/messages.h"

typedef struct {
    os_dir vouched;
    os_handle watch;
    bool started;    // every directory has been given to the watch once
    bool incomplete; // some could not be, so it has to poll
    int64_t survey_at;
    int64_t quiet_until;
    int64_t measure_at;
    sb_denial verdict; // why it let go
} run_guard;

struct open_run;
struct sb_drafter;

SB_RESULT guard_begin(run_guard *guard, os_dir draft);
// Returns when the stream is readable.
void guard_attend(struct sb_drafter *drafter, os_handle requests);
void guard_end(run_guard *guard);
