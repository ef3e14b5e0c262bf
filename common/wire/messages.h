// Every message on a channel and every stored record. docs/protocol.md says who sends which.
// A stored table may gain fields only together with a new format version (common/store/records.h).
#pragma once

#include "common/wire/schema.h"

enum {
    SB_ID_MAX = 64,
    SB_PATH_MAX = 32767,
    SB_WORDS_MAX = 4096,
    SB_COMMAND_MAX = 400, // of a command, history keeps this much
    SB_ARGUMENT_MAX = 1 << 20,
    SB_POLICY_MAX = 1 << 20,
    SB_PIECE_MAX = 1 << 20,
    SB_OUTPUT_MAX = 7 << 20, // two of them fit in a frame
};

#define SB_ANY UINT64_MAX

enum { OP_CREATE, OP_UPDATE, OP_DELETE };
enum { VERDICT_VISIBLE, VERDICT_HIDDEN, VERDICT_HELD, VERDICT_DENIED };
enum { ACTION_COMMIT, ACTION_UNDO, ACTION_REDO };
// Where a pass stands. Only the last is free of unfinished work.
enum { STEP_PREPARING, STEP_BEGUN, STEP_BLOCKED, STEP_COMMITTED, STEP_ABORTED, STEP_SETTLED };
enum { STATE_UNKNOWN, STATE_COMMITTED, STATE_UNDONE, STATE_ABORTED, STATE_EXPIRED, STATE_RECOVERY_REQUIRED };
enum {
    EVENT_RUN_STARTED,
    EVENT_RUN_ENDED,
    EVENT_COMMIT,
    EVENT_UNDO,
    EVENT_REDO,
    EVENT_RECOVERY,
    EVENT_EXPIRY
};

// kind_names follows os_kind.
extern const char *const kind_names[],
    *const op_names[], *const action_names[], *const step_names[], *const state_names[], *const event_names[];
extern const char *const verdict_names[];

// clang-format off

// ---- On every channel

#define NO_FIELDS(F)

#define FAILURE_FRAME(F) \
    F(ENUM, code, error_names) \
    F(TEXT, message, SB_WORDS_MAX) \
    F(TEXT, remedy, SB_WORDS_MAX) \
    F(TEXT, operation, SB_WORDS_MAX) \
    F(TEXT, path, SB_ARGUMENT_MAX) \
    F(INT, native, )

#define FAILED_PATH(F) \
    F(TEXT, path, SB_PATH_MAX)

// ---- Shared parts

#define OWNER(F) \
    F(TEXT, session_id, 128) \
    F(TEXT, run_id, 128) \
    F(TEXT, tool_call_id, 128)

// A policy file as the host read it. With no name and no bytes, it is the default policy.
#define POLICY_SOURCE(F) \
    F(TEXT, name, SB_PATH_MAX) \
    F(BYTES, json, SB_POLICY_MAX)

#define POLICY(F) \
    F(TEXTS, hidden, SB_WORDS_MAX) \
    F(TEXTS, exempt, SB_WORDS_MAX) \
    F(TEXTS, denied, SB_WORDS_MAX) \
    F(TEXTS, host_hidden, SB_PATH_MAX) \
    F(TEXTS, host_exposed, SB_PATH_MAX) \
    F(UINT, timeout_ms, SB_ANY) \
    F(UINT, processes, SB_ANY) \
    F(UINT, draft_entries, SB_ANY) \
    F(UINT, draft_bytes, SB_ANY) \
    F(UINT, file_bytes, SB_ANY) \
    F(UINT, history_days, SB_ANY) \
    F(UINT, history_bytes, SB_ANY)

#define FILE_STATE(F) \
    F(ENUM, kind, kind_names) \
    F(UINT, mode, 07777) \
    F(UINT, size, INT64_MAX) \
    F(UINT, links, UINT32_MAX) \
    F(UINT, inode, SB_ANY) \
    F(INT, birth, ) \
    F(INT, mtime, ) \
    F(INT, ctime, ) \
    F(TEXT, target, SB_WORDS_MAX) \
    F(BYTES, digest, 32)

// ---- Runs

#define PLAN_VIEW(F) \
    F(STRUCT, policy, policy_source) \
    F(STRUCT, owner, owner) \
    F(TEXTS, argv, SB_ARGUMENT_MAX) \
    F(TEXT, directory, SB_PATH_MAX) \
    F(TEXTS, caller_environment, SB_ARGUMENT_MAX) \
    F(TEXTS, environment, SB_ARGUMENT_MAX) \
    F(TEXTS, allow_read, SB_PATH_MAX) \
    F(UINT, timeout_ms, INT32_MAX) \
    F(BOOL, keep_output, ) \
    F(BOOL, pty, ) \
    F(UINT, rows, UINT16_MAX) \
    F(UINT, columns, UINT16_MAX)

#define VIEW_PLAN(F) \
    F(TEXT, run_id, SB_ID_MAX) \
    F(TEXT, draft, SB_ID_MAX) \
    F(TEXT, workspace_id, SB_ID_MAX) \
    F(STRUCT, owner, owner) \
    F(TEXTS, hidden, SB_PATH_MAX) \
    F(TEXTS, host_hidden, SB_PATH_MAX) \
    F(TEXTS, host_exposed, SB_PATH_MAX) \
    F(TEXTS, substitutes, SB_ARGUMENT_MAX) \
    F(TEXTS, foreign_dirs, SB_PATH_MAX) \
    F(BOOL, foreign_files, ) \
    F(TEXTS, devices, SB_PATH_MAX) \
    F(TEXTS, toolchains, SB_PATH_MAX) \
    F(TEXTS, caches, SB_PATH_MAX) \
    F(TEXT, git_config, 2 * SB_WORDS_MAX) \
    F(TEXT, command, SB_COMMAND_MAX) \
    F(TEXTS, argv, SB_ARGUMENT_MAX) \
    F(TEXTS, environment, SB_ARGUMENT_MAX) \
    F(TEXT, directory, SB_PATH_MAX) \
    F(UINT, timeout_ms, INT32_MAX) \
    F(UINT, processes, SB_ANY) \
    F(UINT, memory_bytes, SB_ANY) \
    F(UINT, output_bytes, SB_OUTPUT_MAX) \
    F(BOOL, pty, ) \
    F(UINT, rows, UINT16_MAX) \
    F(UINT, columns, UINT16_MAX)

#define CANCEL_RUN(F) \
    F(UINT, signal, 64)

#define RESIZE_RUN(F) \
    F(UINT, rows, UINT16_MAX) \
    F(UINT, columns, UINT16_MAX)

#define ISOLATION(F) \
    F(TEXT, view, SB_ID_MAX) \
    F(TEXTS, namespaces, SB_ID_MAX) \
    F(UINT, landlock_abi, 1000) \
    F(BOOL, seccomp, ) \
    F(TEXT, network, SB_ID_MAX) \
    F(TEXTS, hard_limits, SB_ID_MAX) \
    F(TEXTS, best_effort_limits, SB_ID_MAX)

// A stream's head and tail: `dropped` bytes are missing at offset `cut_at`.
#define KEPT_OUTPUT(F) \
    F(BYTES, text, SB_OUTPUT_MAX) \
    F(UINT, dropped, SB_ANY) \
    F(UINT, cut_at, SB_OUTPUT_MAX)

// Something that the sandbox refused a run. `policy` is the JSON that would allow more.
#define DENIAL(F) \
    F(TEXT, code, SB_ID_MAX) \
    F(TEXT, message, SB_WORDS_MAX) \
    F(TEXT, policy, SB_WORDS_MAX) \
    F(TEXT, remedy, SB_WORDS_MAX)

// `stopped`: the sandbox ended it, for a limit or a secret.
// `exit_code` is what a shell would report. `problem` says why the command could not be executed.
#define RUN_RESULT(F) \
    F(TEXT, run_id, SB_ID_MAX) \
    F(UINT, exit_code, 255) \
    F(UINT, signal, 64) \
    F(BOOL, timed_out, ) \
    F(BOOL, cancelled, ) \
    F(BOOL, stopped, ) \
    F(TEXT, problem, SB_WORDS_MAX) \
    F(UINT, duration_ms, SB_ANY) \
    F(BOOL, audit_failed, ) \
    F(TEXTS, notes, SB_WORDS_MAX) \
    F(STRUCT, output, kept_output) \
    F(STRUCT, errors, kept_output) \
    F(STRUCT, denial, denial) \
    F(STRUCT, isolation, isolation)

#define EXPLAIN_PATH(F) \
    F(STRUCT, policy, policy_source) \
    F(TEXT, path, SB_PATH_MAX) \
    F(TEXTS, caller_environment, SB_ARGUMENT_MAX)

// `source` is the path that the rule is about: this one, a directory above it, a link or another name.
#define EXPLANATION(F) \
    F(TEXT, path, SB_PATH_MAX) \
    F(BOOL, in_workspace, ) \
    F(ENUM, kind, kind_names) \
    F(ENUM, verdict, verdict_names) \
    F(TEXT, rule, SB_ID_MAX) \
    F(TEXT, pattern, SB_WORDS_MAX) \
    F(TEXT, source, SB_PATH_MAX) \
    F(TEXT, reason, 2 * SB_WORDS_MAX)

// ---- Drafts

// An empty name means the workspace's only draft.
#define NAMES_DRAFT(F) \
    F(TEXT, draft, SB_WORDS_MAX)

#define SEAL_DRAFT(F) \
    F(STRUCT, result, run_result)

#define DRAFT_INFO(F) \
    F(TEXT, id, SB_ID_MAX) \
    F(TEXT, revision, SB_ID_MAX) \
    F(TEXT, run_id, SB_ID_MAX) \
    F(TEXT, workspace, SB_PATH_MAX) \
    F(TIME, created, ) \
    F(TEXT, command, SB_COMMAND_MAX) \
    F(UINT, exit_code, 255) \
    F(UINT, changes, UINT32_MAX) \
    F(UINT, deletions, UINT32_MAX) \
    F(UINT, held, UINT32_MAX) \
    F(TEXTS, notes, SB_WORDS_MAX) \
    F(BOOL, damaged, )

#define CHANGE_INFO(F) \
    F(TEXT, path, SB_PATH_MAX) \
    F(ENUM, op, op_names) \
    F(ENUM, kind, kind_names) \
    F(BOOL, held, ) \
    F(BOOL, hidden, ) \
    F(BOOL, denied, ) \
    F(BOOL, ignored, ) \
    F(BOOL, hard_linked, ) \
    F(ENUM, old_kind, kind_names) \
    F(UINT, old_mode, 07777) \
    F(UINT, mode, 07777) \
    F(UINT, size, INT64_MAX)

#define SHOW_DIFF(F) \
    F(TEXT, draft, SB_WORDS_MAX) \
    F(BOOL, brief_binary, )

#define PATCH_PIECE(F) \
    F(BYTES, text, SB_PIECE_MAX)

// Stored: a change set is one draft_header, then its changes in tree order.
#define DRAFT_HEADER(F) \
    F(STRUCT, info, draft_info) \
    F(STRUCT, owner, owner) \
    F(TEXT, workspace_id, SB_ID_MAX) \
    F(TEXT, boot_id, SB_ID_MAX) \
    F(STRUCT, policy, policy)

// `stale`: the baseline was gone before the run ended. `baseline_end`: where its bytes end in the
// draft's baselines file, if they were kept.
#define CHANGE(F) \
    F(TEXT, path, SB_PATH_MAX) \
    F(STRUCT, before, file_state) \
    F(STRUCT, after, file_state) \
    F(UINT, parent_inode, SB_ANY) \
    F(INT, parent_birth, ) \
    F(UINT, baseline_end, INT64_MAX) \
    F(BOOL, stale, ) \
    F(BOOL, held, ) \
    F(BOOL, hidden, ) \
    F(BOOL, denied, ) \
    F(BOOL, ignored, )

// ---- Transactions

#define COMMIT_DRAFT(F) \
    F(TEXT, draft, SB_WORDS_MAX) \
    F(TEXT, revision, SB_WORDS_MAX) \
    F(BOOL, allow_held, ) \
    F(STRUCT, policy, policy_source)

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
    F(TEXTS, notes, SB_WORDS_MAX)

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
// `passing`: a read-only directory that is only opened up for the pass.
#define OPERATION(F) \
    F(TEXT, path, SB_PATH_MAX) \
    F(UINT, slot, UINT32_MAX) \
    F(STRUCT, from, file_state) \
    F(STRUCT, to, file_state) \
    F(BOOL, copied, ) \
    F(BOOL, skipped, ) \
    F(BOOL, passing, ) \
    F(BOOL, ignored, )

// ---- The journal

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
// copies, and `source` the one that this pass draws on; 0 is none, or the draft.
#define TRANSACTION(F) \
    F(STRUCT, info, transaction_info) \
    F(UINT, number, UINT32_MAX) \
    F(ENUM, action, action_names) \
    F(ENUM, step, step_names) \
    F(UINT, pass, UINT32_MAX) \
    F(UINT, kept, UINT32_MAX) \
    F(UINT, source, UINT32_MAX) \
    F(BOOL, local_slots, ) \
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
    F(STRUCT, owner, owner)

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

#define SB_MESSAGES(M) \
    M(done, NO_FIELDS) \
    M(failure_frame, FAILURE_FRAME) \
    M(failed_path, FAILED_PATH) \
    M(owner, OWNER) \
    M(policy_source, POLICY_SOURCE) \
    M(policy, POLICY) \
    M(file_state, FILE_STATE) \
    M(plan_view, PLAN_VIEW) \
    M(view_plan, VIEW_PLAN) \
    M(cancel_run, CANCEL_RUN) \
    M(resize_run, RESIZE_RUN) \
    M(isolation, ISOLATION) \
    M(kept_output, KEPT_OUTPUT) \
    M(denial, DENIAL) \
    M(run_result, RUN_RESULT) \
    M(explain_path, EXPLAIN_PATH) \
    M(explanation, EXPLANATION) \
    M(seal_draft, SEAL_DRAFT) \
    M(keep_draft, NAMES_DRAFT) \
    M(list_drafts, NO_FIELDS) \
    M(list_changes, NAMES_DRAFT) \
    M(discard_draft, NAMES_DRAFT) \
    M(draft_info, DRAFT_INFO) \
    M(change_info, CHANGE_INFO) \
    M(show_diff, SHOW_DIFF) \
    M(patch_piece, PATCH_PIECE) \
    M(draft_header, DRAFT_HEADER) \
    M(change, CHANGE) \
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
    M(operation, OPERATION) \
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
    M(list_audit, NO_FIELDS) \
    M(list_runs, NO_FIELDS)

SB_MESSAGES(SB_DECLARE_MESSAGE)

#define SB_SCHEMA_CASE(name, FIELDS) , sb_##name: name##_schema
#define SB_SCHEMA_OF(pointer) _Generic(*(pointer) SB_MESSAGES(SB_SCHEMA_CASE))

// clang-format on

// Pairs a pointer to any of the structs with its table.
#define SB_MESSAGE(...) ((sb_message){SB_SCHEMA_OF((__VA_ARGS__))(), (__VA_ARGS__)})
// The body if the message is a NAME, else NULL.
#define SB_AS(name, message) ((message).schema == name##_schema() ? (const sb_##name *)(message).body : NULL)
#define SB_ALLOWED(...) ((const sb_schema_getter[]){__VA_ARGS__, NULL})
