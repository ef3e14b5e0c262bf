// Keeps an eye on a run while its command works. The view hides only what the survey found, so a secret
// that appears later has to end the run; so does a draft that outgrows its limits.
//
// The drafter vouches for a run by holding the lock on its content directory. The launcher ends the run
// when that lock is free, which also covers the drafter's death and a host that is suspended.
#pragma once

#include "common/os/handle.h"
#include "common/wire/messages.h"
#include "launcher/draft/layer.h"

typedef struct {
    os_dir vouched;
    bool active;
    uint64_t generation; // of the last survey that the run was held against
    int64_t measure_at;
    layer_gauge gauge;
    sb_denial verdict; // why it let go
} run_guard;

struct sb_live;
struct sb_drafter;

SB_RESULT guard_vouch(run_guard *guard, os_dir draft);
// The run's survey has just been taken from `live`.
void guard_begin(run_guard *guard, const struct sb_live *live);
// Returns when the stream is readable.
void guard_attend(struct sb_drafter *drafter, os_handle requests);
void guard_end(run_guard *guard);
