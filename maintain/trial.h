// The self-test's own workspace, state root and home, and the probe's runs in them.
#pragma once

#include "host/core/group.h"

// What each file holds that the self-test makes itself.
#define TRIAL_TEXT "written by the self-test\n"

typedef struct {
    sb_host *host; // its three paths are the trial's
    const char *root;
    os_dir parent;
    const char *probe; // its path
    // For the journal's step to find.
    const char *timed_out_run;
    const char *transaction;
} sb_trial;

// The caller fills in the first part.
typedef struct {
    const char *action;
    const char *operands[2];
    const char *exposed;  // a path for allow_read
    const char *variable; // NAME=VALUE in the caller's environment
    const char *passed;   // a name to pass on
    const char *policy;   // JSON
    uint64_t timeout_ms;
    bool pty;

    const char *id;
    sb_group group;
    sb_group network;
    os_handle output;
    uint8_t answer; // 0 if there was none
    sb_run_result result;
    sb_draft_info draft;
} trial_run;

#define SCOPED_RUN __attribute__((cleanup(trial_run_release))) trial_run

SB_RESULT trial_begin(sb_trial *trial);
// Removes all that the trial made. It need not have begun.
SB_RESULT trial_end(sb_trial *trial);
// Absolute, for a name beside the workspace or in it.
const char *trial_outside(const sb_trial *trial, const char *name);
const char *trial_inside(const sb_trial *trial, const char *name);
SB_RESULT trial_write(const char *path, const char *text);
bool trial_holds(const char *path, const char *text);
// The failure of a guarantee, unless it was `kept`.
SB_RESULT trial_require(bool kept, const char *otherwise);

// Fails unless the probe succeeds with no sandbox, without which its failure in one would mean nothing.
SB_RESULT trial_control(sb_trial *trial, const char *action, const char *operand);
// The first returns with the probe's answer, and the second once the run has ended and is sealed.
SB_RESULT trial_launch(sb_trial *trial, trial_run *run);
SB_RESULT trial_finish(trial_run *run);
// Both, for a probe that has to answer and exit.
SB_RESULT trial_perform(sb_trial *trial, trial_run *run);
// Performs it, and requires this answer.
SB_RESULT trial_expect(sb_trial *trial, trial_run order, uint8_t answer, const char *otherwise);
// The action has to succeed with no sandbox, and to fail in one.
SB_RESULT trial_expect_only_outside(sb_trial *trial, const char *action, const char *operand,
                                    const char *otherwise);
void trial_run_release(trial_run *run);
