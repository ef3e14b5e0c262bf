// One supervised run, recorded before it starts and before its result is reported.
#pragma once

#include "common/wire/serve.h"
#include "launcher/run/sandbox.h"

typedef struct {
    sb_site site;
    os_dir drafts;
    sb_channel journal;
    sb_sandbox *sandbox;
    bool used;
    os_dir vouched; // the drafter holds its lock for as long as the run may go on
    os_dir lease;   // held until this process ends, which is after the view has gone
} sb_launcher;

SB_RESULT run_serve(const sb_call *call);
// A cancel or a resize may cross with the result.
SB_RESULT run_ignore_late(const sb_call *call);
