// Bounds, the frames of every channel, and the parts that other messages share.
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
    SB_STAND_IN_MAX = 1 << 20,
    SB_STAND_INS_MAX = 6 << 20,
    SB_OUTPUT_MAX = 7 << 20, // two of them fit in a frame
};

#define SB_ANY UINT64_MAX

// Follows os_kind.
extern const char *const kind_names[];

// clang-format off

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

// `entries`: for git's index, a digest that a refresh leaves as it is.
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
    F(BYTES, digest, 32) \
    F(BYTES, entries, 32)

#define SB_BASE_MESSAGES(M) \
    M(done, NO_FIELDS) \
    M(failure_frame, FAILURE_FRAME) \
    M(failed_path, FAILED_PATH) \
    M(owner, OWNER) \
    M(policy_source, POLICY_SOURCE) \
    M(policy, POLICY) \
    M(file_state, FILE_STATE)

// clang-format on
