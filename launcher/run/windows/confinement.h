// What keeps a run in. appcontainer.c is the product's only one. The tests link another in its place, to
// try all the rest where there is no AppContainer.
#pragma once

#include "common/store/site.h"
#include "launcher/run/windows/job.h"
#include "launcher/windows/lease.h"

typedef struct {
    const char *host;
    const char *inside;
} path_alias;

typedef struct {
    sb_isolation isolation;              // for the result
    const char *profile;                 // its name
    const char *view;                    // the run's name for the workspace's copy
    const char *scratch;                 // and for the draft's scratch directory
    SB_LIST(path_alias) aliases;         // toolchains that it has as copies
    sb_texts places;                     // all that it was given, under its own names
    sb_texts notes;                      // for the result
    SECURITY_CAPABILITIES *capabilities; // to create the process with
    sb_lease lease;
} sb_confinement;

#define NO_CONFINEMENT ((sb_confinement){.lease = NO_LEASE})

// Fails where nothing could be confined, before any work is done for a run.
SB_RESULT confinement_check_system(void);
// `scratch` has the directories of private.h. Even after a failure, the lease has to be ended.
SB_RESULT confinement_open(sb_arena *arena, const sb_site *site, const sb_view_plan *plan,
                           const char *scratch, sb_confinement *confinement);
// SB_ISOLATION unless this process, which has not run yet, is confined as was asked.
SB_RESULT confinement_check(const sb_confinement *confinement, HANDLE process, const sb_job *job);
