// Commit, undo, redo and recovery.
#pragma once

#include "common/wire/messages/base.h"

enum { ACTION_COMMIT, ACTION_UNDO, ACTION_REDO };
// Where a pass stands. Only the last is free of unfinished work.
enum { STEP_PREPARING, STEP_BEGUN, STEP_BLOCKED, STEP_COMMITTED, STEP_ABORTED, STEP_SETTLED };
enum { STATE_UNKNOWN, STATE_COMMITTED, STATE_UNDONE, STATE_ABORTED, STATE_EXPIRED, STATE_RECOVERY_REQUIRED };
extern const char *const action_names[], *const step_names[], *const state_names[];

// clang-format off

#define COMMIT_DRAFT(F) \
    F(TEXT, draft, SB_WORDS_MAX) \
    F(TEXT, revision, SB_WORDS_MAX) \
    F(BOOL, allow_held, ) \
    F(STRUCT, policy, policy_source) \
    F(TEXTS, only, SB_PATH_MAX) \
    F(TEXTS, except, SB_PATH_MAX) \
    F(TEXTS, hunks, SB_WORDS_MAX)

// An empty name means the newest committed one, or for a redo the one last undone.
#define NAMES_TRANSACTION(F) \
    F(TEXT, transaction, SB_WORDS_MAX)

#define RECOVER(F) \
    F(BOOL, keep_current, )

#define CLEAN_UP(F) \
    F(BOOL, dry_run, ) \
    F(STRUCT, policy, policy_source)

#define OUTCOME(F) \
    F(TEXT, transaction, SB_ID_MAX) \
    F(ENUM, state, state_names) \
    F(UINT, changes, UINT32_MAX) \
    F(BOOL, audit_failed, ) \
    F(TEXTS, notes, SB_WORDS_MAX) \
    F(UINT, remaining, UINT32_MAX) \
    F(TEXT, revision, SB_ID_MAX)

// Something that `cleanup` removes, or that `verify` finds damaged.
#define FINDING(F) \
    F(TEXT, what, SB_ID_MAX) \
    F(TEXT, name, SB_WORDS_MAX) \
    F(TEXT, reason, SB_WORDS_MAX)

// Stored: a pass's plan is one plan_header, then its operations in tree order.
#define PLAN_HEADER(F) \
    F(TEXT, transaction, SB_ID_MAX) \
    F(UINT, pass, UINT32_MAX) \
    F(UINT, operations, UINT32_MAX)

// `copied`: the undo copy is a copy of the displaced inode. `skipped`: a directory that had to stay.
// `passing`: a read-only directory that is only opened up for the pass. `partial`: only some of the
// draft's hunks.
#define OPERATION(F) \
    F(TEXT, path, SB_PATH_MAX) \
    F(UINT, slot, UINT32_MAX) \
    F(STRUCT, from, file_state) \
    F(STRUCT, to, file_state) \
    F(BOOL, copied, ) \
    F(BOOL, skipped, ) \
    F(BOOL, passing, ) \
    F(BOOL, ignored, ) \
    F(BOOL, partial, )

#define SB_TRANSACTIONS_MESSAGES(M) \
    M(commit_draft, COMMIT_DRAFT) \
    M(undo, NAMES_TRANSACTION) \
    M(redo, NAMES_TRANSACTION) \
    M(list_operations, NAMES_TRANSACTION) \
    M(recover, RECOVER) \
    M(verify, NO_FIELDS) \
    M(clean_up, CLEAN_UP) \
    M(outcome, OUTCOME) \
    M(finding, FINDING) \
    M(plan_header, PLAN_HEADER) \
    M(operation, OPERATION)

// clang-format on
