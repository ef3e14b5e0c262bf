// A workspace, a state root with a draft and a copy, and a plan to run cmd there, on the fakes.
#pragma once

#include "launcher/run/windows/launch.h"
#include "tests/launch/windows/fakes.h"
#include "tests/unit/support/fixture.h"

#define RIG_SUITE(name) TestSuite(name, .init = rig_begin, .fini = rig_end)
#define RIG_RUN "11111111-2222-3333-4444-555555555555"
#define RIG_VIEW "state/cache/copies/w.0/project"

typedef struct {
    sb_site site;
    sb_view_plan plan;
    command_streams streams;
    sb_launch launch;
    sb_run_result result;
} launch_rig;

extern launch_rig rig;

void rig_begin(void);
void rig_end(void);
// Begins a run, in a new draft. Profiles, drives and access lists stay as the last one left them.
SB_RESULT rig_start(void);
SB_RESULT rig_stop(void);
// Lets go of the lease without undoing it, as a killed launcher does.
void rig_kill(void);
void rig_assert_nothing_is_left(void);
// Whether the run's container, or one of its capabilities, is named for the file at this relative path.
ACCESS_MASK rig_allowed(const char *path, bool below);
