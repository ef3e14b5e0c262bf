// History and the audit log.
#pragma once

#include "common/wire/messages/base.h"

enum {
    EVENT_RUN_STARTED,
    EVENT_RUN_ENDED,
    EVENT_COMMIT,
    EVENT_UNDO,
    EVENT_REDO,
    EVENT_RECOVERY,
    EVENT_EXPIRY,
    EVENT_CONNECTION,
    EVENT_REFUSAL
};
extern const char *const event_names[];

// clang-format off

#define TRANSACTION_INFO(F) \
    F(TEXT, id, SB_ID_MAX) \
    F(ENUM, state, state_names) \
    F(TEXT, workspace, SB_PATH_MAX) \
    F(TEXT, workspace_id, SB_ID_MAX) \
    F(TIME, created, ) \
    F(TIME, updated, ) \
    F(TEXT, command, SB_COMMAND_MAX) \
    F(UINT, changes, UINT32_MAX) \
    F(UINT, undo_bytes, SB_ANY) \
    F(TEXT, draft, SB_ID_MAX) \
    F(TEXT, revision, SB_ID_MAX) \
    F(BOOL, allow_held, ) \
    F(TEXT, policy_fingerprint, SB_ID_MAX) \
    F(STRUCT, owner, owner)

// A workspace's running totals, so that no commit has to read its history.
#define LEDGER(F) \
    F(UINT, transactions, UINT32_MAX) \
    F(UINT, undo_bytes, SB_ANY) \
    F(INT, oldest, )

// Stored. `pass` counts attempts to commit, undo and redo. `kept` is the pass that holds the undo
// copies, and `source` the one that this pass draws on; 0 is none, or the draft. `git_root` is the id of
// the second root, if the transaction reaches into that. `mounts` has ID/PATH for each file system in the
// workspace that it reaches into.
#define TRANSACTION(F) \
    F(STRUCT, info, transaction_info) \
    F(UINT, number, UINT32_MAX) \
    F(ENUM, action, action_names) \
    F(ENUM, step, step_names) \
    F(UINT, pass, UINT32_MAX) \
    F(UINT, kept, UINT32_MAX) \
    F(UINT, source, UINT32_MAX) \
    F(BOOL, local_slots, ) \
    F(TEXT, git_root, SB_ID_MAX) \
    F(TEXTS, mounts, SB_PATH_MAX) \
    F(STRUCT, ledger, ledger)

// Stored.
#define AUDIT_ENTRY(F) \
    F(TIME, time, ) \
    F(ENUM, event, event_names) \
    F(TEXT, outcome, SB_ID_MAX) \
    F(TEXT, workspace, SB_PATH_MAX) \
    F(TEXT, run_id, SB_ID_MAX) \
    F(TEXT, draft, SB_ID_MAX) \
    F(TEXT, transaction, SB_ID_MAX) \
    F(TEXT, command, SB_COMMAND_MAX) \
    F(UINT, exit_code, 255) \
    F(TEXT, refusal, SB_WORDS_MAX) \
    F(STRUCT, owner, owner) \
    F(STRUCT, connection, connection)

#define AUDIT_LINK(F) \
    F(STRUCT, entry, audit_entry) \
    F(BYTES, previous, 32) \
    F(BYTES, hash, 32)

#define RUN_INFO(F) \
    F(TEXT, run_id, SB_ID_MAX) \
    F(TEXT, state, SB_ID_MAX) \
    F(TIME, started, ) \
    F(TEXT, workspace, SB_PATH_MAX) \
    F(TEXT, command, SB_COMMAND_MAX) \
    F(UINT, exit_code, 255) \
    F(STRUCT, owner, owner)

#define CLAIM(F) \
    F(TEXT, workspace_id, SB_ID_MAX)

#define APPEND_TRANSACTION(F) \
    F(STRUCT, record, transaction) \
    F(BOOL, flush, )

// The records sent since the claim replace the workspace's history once one says `last`.
#define REWRITE_HISTORY(F) \
    F(STRUCT, record, transaction) \
    F(BOOL, last, )

#define TRIM_AUDIT(F) \
    F(TIME, before, )

// Newest first. With no workspace_id it is the role's own workspace, or with `everywhere` all.
// `in_state` unknown is any state; `limit` 0 is no limit.
#define FIND_TRANSACTIONS(F) \
    F(TEXT, workspace_id, SB_ID_MAX) \
    F(BOOL, everywhere, ) \
    F(TEXT, id, SB_WORDS_MAX) \
    F(ENUM, in_state, state_names) \
    F(BOOL, unsettled, ) \
    F(BOOL, by_activity, ) \
    F(UINT, limit, UINT32_MAX)

// Of one workspace, by its path, or with none of all. Only the newest `limit`; 0 is no limit.
#define LIST_AUDIT(F) \
    F(TEXT, workspace, SB_PATH_MAX) \
    F(UINT, limit, UINT32_MAX)

// The drafter's denial of a run. It has no channel to journald, so its host passes that on.
#define RECORD_REFUSAL(F) \
    F(TEXT, run_id, SB_ID_MAX) \
    F(TEXT, code, SB_ID_MAX) \
    F(TEXT, message, SB_WORDS_MAX)

#define SB_JOURNAL_MESSAGES(M) \
    M(transaction_info, TRANSACTION_INFO) \
    M(ledger, LEDGER) \
    M(transaction, TRANSACTION) \
    M(audit_entry, AUDIT_ENTRY) \
    M(audit_link, AUDIT_LINK) \
    M(run_info, RUN_INFO) \
    M(claim, CLAIM) \
    M(release, NO_FIELDS) \
    M(append_transaction, APPEND_TRANSACTION) \
    M(rewrite_history, REWRITE_HISTORY) \
    M(trim_audit, TRIM_AUDIT) \
    M(find_transactions, FIND_TRANSACTIONS) \
    M(list_audit, LIST_AUDIT) \
    M(list_runs, LIST_AUDIT) \
    M(record_refusal, RECORD_REFUSAL)

// clang-format on
