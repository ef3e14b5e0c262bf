// The steps of the self-test. Each may rely on those before it in self_test.c's table.
#pragma once

#include "maintain/trial.h"

typedef struct {
    const char *name;
    int guarantee;
    sb_error (*perform)(sb_trial *trial);
    const char *claim;
} test_step;

// Those that only this system has. They come last, and the table ends in {0}.
extern const test_step machine_steps[];

// isolation_steps.c
SB_RESULT step_components(sb_trial *trial);
SB_RESULT step_sandbox(sb_trial *trial);
SB_RESULT step_altered_component(sb_trial *trial);
SB_RESULT step_draft(sb_trial *trial);
SB_RESULT step_outside_write(sb_trial *trial);
SB_RESULT step_outside_read(sb_trial *trial);
SB_RESULT step_hidden_file(sb_trial *trial);
SB_RESULT step_environment(sb_trial *trial);
SB_RESULT step_network(sb_trial *trial);
SB_RESULT step_timeout(sb_trial *trial);

// transaction_steps.c
SB_RESULT step_commit(sb_trial *trial);
SB_RESULT step_conflict(sb_trial *trial);
SB_RESULT step_undo(sb_trial *trial);
SB_RESULT step_journal(sb_trial *trial);
