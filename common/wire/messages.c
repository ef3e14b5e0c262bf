#include "common/wire/messages.h"

const char *const kind_names[] = {"absent", "file", "directory", "symlink", "special", NULL};
const char *const op_names[] = {"create", "update", "delete", NULL};
const char *const cause_names[] = {"run", "commit", "merge", "drop", "rewind", "policy", NULL};
const char *const merge_names[] = {"merged", "same", "rebased", "conflict", NULL};
const char *const verdict_names[] = {"visible", "hidden", "held", "denied", NULL};
const char *const action_names[] = {"commit", "undo", "redo", NULL};
const char *const step_names[] = {"preparing", "begun", "blocked", "committed", "aborted", "settled", NULL};
const char *const state_names[] = {"unknown", "committed",         "undone", "aborted",
                                   "expired", "recovery-required", NULL};
const char *const event_names[] = {"run-started", "run-ended", "commit",     "undo",    "redo",
                                   "recovery",    "expiry",    "connection", "refusal", NULL};
const char *const door_names[] = {"proxy", "port", "init", NULL};
const char *const via_names[] = {"http", "connect", "port", "published", NULL};

SB_MESSAGES(SB_DEFINE_MESSAGE)
