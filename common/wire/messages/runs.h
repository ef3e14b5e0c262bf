// Planning a view, running a command in it, and explaining a path.
#pragma once

#include "common/wire/messages/base.h"

enum { VERDICT_VISIBLE, VERDICT_HIDDEN, VERDICT_HELD, VERDICT_DENIED };
extern const char *const verdict_names[];

// clang-format off

// `ahead`: there is no command yet, and the view is to be built before it comes. `spare`: the run_id of
// such a plan, which this one takes over if the view would still be the same, and else ends. With `ahead`,
// it is that of a run that was sealed with `keep_view`.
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
    F(BOOL, stream_output, ) \
    F(BOOL, has_input, ) \
    F(TEXTS, runtimes, SB_WORDS_MAX) \
    F(BOOL, narrows_runtimes, ) \
    F(BOOL, ahead, ) \
    F(TEXT, spare, SB_ID_MAX) \
    F(BOOL, pty, ) \
    F(TEXT, bridge, SB_WORDS_MAX) \
    F(TEXTS, allow_hosts, SB_ARGUMENT_MAX) \
    F(TEXTS, publish, SB_ARGUMENT_MAX) \
    F(BOOL, asks_for_hosts, ) \
    F(UINT, rows, UINT16_MAX) \
    F(UINT, columns, UINT16_MAX) \
    F(TEXT, draft, SB_WORDS_MAX) \
    F(BOOL, throwaway, )

// `inherits`: its overlay is the one that the launcher's last turn left.
#define VIEW_PLAN(F) \
    F(TEXT, run_id, SB_ID_MAX) \
    F(TEXT, draft, SB_ID_MAX) \
    F(TEXT, workspace_id, SB_ID_MAX) \
    F(STRUCT, owner, owner) \
    F(TEXT, copy, SB_PATH_MAX) \
    F(TEXTS, read_only, SB_PATH_MAX) \
    F(TEXTS, hidden, SB_PATH_MAX) \
    F(TEXTS, host_hidden, SB_PATH_MAX) \
    F(TEXTS, host_exposed, SB_PATH_MAX) \
    F(BYTES, stand_ins, SB_STAND_INS_MAX) \
    F(TEXT, git_root, SB_PATH_MAX) \
    F(TEXT, git_root_id, SB_ID_MAX) \
    F(TEXTS, foreign_dirs, SB_PATH_MAX) \
    F(BOOL, foreign_files, ) \
    F(TEXTS, devices, SB_PATH_MAX) \
    F(TEXTS, toolchains, SB_PATH_MAX) \
    F(TEXTS, caches, SB_PATH_MAX) \
    F(TEXT, git_config, 2 * SB_WORDS_MAX) \
    F(BYTES, git_ignore, SB_MIB) \
    F(TEXT, command, SB_COMMAND_MAX) \
    F(TEXTS, argv, SB_ARGUMENT_MAX) \
    F(TEXTS, environment, SB_ARGUMENT_MAX) \
    F(TEXT, directory, SB_PATH_MAX) \
    F(UINT, timeout_ms, INT32_MAX) \
    F(UINT, processes, SB_ANY) \
    F(UINT, memory_bytes, SB_ANY) \
    F(UINT, draft_entries, SB_ANY) \
    F(UINT, draft_bytes, SB_ANY) \
    F(UINT, file_bytes, SB_ANY) \
    F(UINT, output_bytes, SB_OUTPUT_MAX) \
    F(BOOL, stream_output, ) \
    F(BOOL, has_input, ) \
    F(BOOL, pty, ) \
    F(STRUCT, bridge, bridge_plan) \
    F(STRUCT, network, network_plan) \
    F(UINT, rows, UINT16_MAX) \
    F(UINT, columns, UINT16_MAX) \
    F(TEXT, base, SB_ID_MAX) \
    F(TEXT, base_identity, SB_ID_MAX) \
    F(BOOL, inherits, )

#define KEPT_VIEW(F) \
    F(TEXT, draft, SB_ID_MAX)

#define PREPARE_VIEW(F) \
    F(STRUCT, plan, view_plan)

#define RUN_INPUT(F) \
    F(BYTES, data, SB_PIECE_MAX) \
    F(BOOL, last, )

#define RUN_OUTPUT(F) \
    F(BOOL, errors, ) \
    F(BYTES, data, SB_PIECE_MAX)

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
// `left_view`: the launcher could hand its overlay on.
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
    F(BOOL, left_view, ) \
    F(TEXTS, notes, SB_WORDS_MAX) \
    F(STRUCT, output, kept_output) \
    F(STRUCT, errors, kept_output) \
    F(STRUCT, denial, denial) \
    F(STRUCT, isolation, isolation)

#define NAMES_RUN(F) \
    F(TEXT, run_id, SB_ID_MAX)

// A file tool's write, which is then sealed like a run. `tool` is its name in history.
#define BEGIN_WRITE(F) \
    F(STRUCT, policy, policy_source) \
    F(STRUCT, owner, owner) \
    F(TEXT, workspace_id, SB_ID_MAX) \
    F(TEXT, draft, SB_WORDS_MAX) \
    F(TEXT, tool, SB_ID_MAX) \
    F(BYTES, path, SB_ARGUMENT_MAX)

#define WRITE_PIECE(F) \
    F(TEXT, run_id, SB_ID_MAX) \
    F(BYTES, data, SB_PIECE_MAX)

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

#define SB_RUNS_MESSAGES(M) \
    M(plan_view, PLAN_VIEW) \
    M(view_plan, VIEW_PLAN) \
    M(prepare_view, PREPARE_VIEW) \
    M(pass_view, NO_FIELDS) \
    M(kept_view, KEPT_VIEW) \
    M(run_input, RUN_INPUT) \
    M(run_output, RUN_OUTPUT) \
    M(cancel_run, CANCEL_RUN) \
    M(resize_run, RESIZE_RUN) \
    M(isolation, ISOLATION) \
    M(kept_output, KEPT_OUTPUT) \
    M(denial, DENIAL) \
    M(run_result, RUN_RESULT) \
    M(abandon_run, NAMES_RUN) \
    M(begin_write, BEGIN_WRITE) \
    M(write_begun, NAMES_RUN) \
    M(write_piece, WRITE_PIECE) \
    M(explain_path, EXPLAIN_PATH) \
    M(explanation, EXPLANATION)

// clang-format on
