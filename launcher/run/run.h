// One supervised run, recorded before it starts and before its result is reported.
#pragma once

#include "common/wire/serve.h"
#include "launcher/run/framed.h"
#include "launcher/run/sandbox.h"

typedef struct {
    sb_site site;
    os_dir drafts;
    sb_channel journal;
    sb_sandbox *sandbox;
    bool repeats;
    bool used;
    bool released;
    bool passes_view;
    const char *prepared; // the run that the view was built ahead for
    bool unprepared;      // that failed; a fresh attempt will say why
    sb_framed framed;
    os_handle streams[3]; // the sandbox's ends of the framed ones
    os_dir vouched;       // the drafter holds its lock for as long as the run may go on
    os_dir lease;         // held until this process ends, which is after the view has gone
} sb_launcher;

SB_RESULT run_prepare(const sb_call *call);
// Ends a repeating launcher's turn, whether it had a run or not.
SB_RESULT run_release(const sb_call *call);
// The same, and the next turn may inherit its overlay.
SB_RESULT run_pass_view(const sb_call *call);
SB_RESULT run_serve(const sb_call *call);
// A cancel or a resize may cross with the result.
SB_RESULT run_ignore_late(const sb_call *call);
