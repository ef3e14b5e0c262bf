// The read bridge: its plan, what passes between a client, the relay and fsreader, and its records.
#pragma once

#include "common/wire/messages/base.h"

enum {
    BRIDGE_VERSION = 1,
    BRIDGE_RECORDED_PATH_MAX = 1024,
    BRIDGE_NAME_MAX = 255,
    BRIDGE_CONCURRENT_MAX = 64
};

// A reply needs this much besides its chunk.
enum { BRIDGE_REPLY_OVERHEAD = 4096 };

enum {
    BRIDGE_NOTHING,
    BRIDGE_READ_FILE,
    BRIDGE_STAT,
    BRIDGE_READDIR,
    BRIDGE_QUERY,
    BRIDGE_READ_CHUNK,
    BRIDGE_RELEASE
};
extern const char *const bridge_operation_names[];

enum {
    OPERATION_UNKNOWN,
    OPERATION_PENDING,
    OPERATION_RUNNING,
    OPERATION_SUCCEEDED,
    OPERATION_DENIED,
    OPERATION_FAILED,
    OPERATION_CANCELLED
};
extern const char *const operation_state_names[];

// clang-format off

#define BRIDGE_LIMITS(F) \
    F(UINT, request_bytes, SB_ANY) \
    F(UINT, reply_bytes, SB_ANY) \
    F(UINT, chunk_bytes, SB_ANY) \
    F(UINT, concurrent, SB_ANY) \
    F(UINT, requests, SB_ANY) \
    F(UINT, client_queue, SB_ANY) \
    F(UINT, file_bytes, SB_ANY) \
    F(UINT, snapshots, SB_ANY) \
    F(UINT, snapshot_bytes, SB_ANY) \
    F(UINT, snapshot_idle_ms, SB_ANY) \
    F(UINT, directory_entries, SB_ANY) \
    F(UINT, read_timeout_ms, SB_ANY) \
    F(UINT, reply_timeout_ms, SB_ANY)

// Without a `run_id`, the run has no bridge.
#define BRIDGE_PLAN(F) \
    F(TEXT, run_id, SB_ID_MAX) \
    F(TEXT, workspace_id, SB_ID_MAX) \
    F(STRUCT, owner, owner) \
    F(STRUCT, policy, policy) \
    F(STRUCT, limits, bridge_limits)

// `length` 0 is as much as a chunk holds. With `keep`, a snapshot lasts until it is released.
#define BRIDGE_ARGS(F) \
    F(BYTES, path, SB_ARGUMENT_MAX) \
    F(TEXT, snapshot, SB_ID_MAX) \
    F(UINT, offset, INT64_MAX) \
    F(UINT, length, INT64_MAX) \
    F(BOOL, keep, ) \
    F(TEXT, request_id, SB_ID_MAX)

#define BRIDGE_REQUEST(F) \
    F(UINT, version, BRIDGE_VERSION) \
    F(TEXT, request_id, SB_ID_MAX) \
    F(ENUM, operation, bridge_operation_names) \
    F(STRUCT, args, bridge_args)

// `size` and `digest` are of the whole snapshot. `queried` and `queried_code` answer a query.
#define BRIDGE_REPLY(F) \
    F(TEXT, request_id, SB_ID_MAX) \
    F(ENUM, state, operation_state_names) \
    F(TEXT, code, SB_ID_MAX) \
    F(TEXT, message, SB_WORDS_MAX) \
    F(TEXT, remedy, SB_WORDS_MAX) \
    F(ENUM, kind, kind_names) \
    F(UINT, mode, 07777) \
    F(INT, mtime, ) \
    F(UINT, size, INT64_MAX) \
    F(TEXT, snapshot, SB_ID_MAX) \
    F(BYTES, digest, 32) \
    F(UINT, offset, INT64_MAX) \
    F(BYTES, data, SB_OUTPUT_MAX) \
    F(ENUM, queried, operation_state_names) \
    F(TEXT, queried_code, SB_ID_MAX)

// The relay numbers its connections, and never uses a number twice.
#define BRIDGE_CALL(F) \
    F(UINT, client, SB_ANY) \
    F(UINT, pid, UINT32_MAX) \
    F(TEXT, process, BRIDGE_NAME_MAX) \
    F(BYTES, request, SB_ARGUMENT_MAX)

#define BRIDGE_HANGUP(F) \
    F(UINT, client, SB_ANY)

// The next frame is this client's reply, which the relay passes on unread.
#define BRIDGE_ROUTE(F) \
    F(UINT, client, SB_ANY) \
    F(TEXT, request_id, SB_ID_MAX)

// Stored: a run's log is one operation_log, then operation_record, then `done` once it is complete.
#define OPERATION_LOG(F) \
    F(TEXT, run_id, SB_ID_MAX) \
    F(TEXT, workspace, SB_PATH_MAX) \
    F(STRUCT, owner, owner) \
    F(TEXT, policy_fingerprint, SB_ID_MAX) \
    F(UINT, history_days, SB_ANY) \
    F(UINT, history_bytes, SB_ANY)

// `bytes` were sent, from `offset`, of a file or listing of `size`.
#define OPERATION_RECORD(F) \
    F(TEXT, request_id, SB_ID_MAX) \
    F(ENUM, state, operation_state_names) \
    F(ENUM, operation, bridge_operation_names) \
    F(TEXT, path, BRIDGE_RECORDED_PATH_MAX) \
    F(UINT, pid, UINT32_MAX) \
    F(TEXT, process, BRIDGE_NAME_MAX) \
    F(TIME, received, ) \
    F(TIME, finished, ) \
    F(TEXT, code, SB_ID_MAX) \
    F(UINT, size, INT64_MAX) \
    F(UINT, offset, INT64_MAX) \
    F(UINT, bytes, INT64_MAX) \
    F(BYTES, sha256, 32)

// With no `request_id`, every operation of the run.
#define FIND_OPERATIONS(F) \
    F(TEXT, run_id, SB_WORDS_MAX) \
    F(TEXT, request_id, SB_WORDS_MAX)

#define OPERATION_INFO(F) \
    F(TEXT, run_id, SB_ID_MAX) \
    F(BOOL, recorded, ) \
    F(TEXT, workspace, SB_PATH_MAX) \
    F(STRUCT, owner, owner) \
    F(TEXT, policy_fingerprint, SB_ID_MAX) \
    F(STRUCT, record, operation_record)

#define SB_BRIDGE_MESSAGES(M) \
    M(bridge_limits, BRIDGE_LIMITS) \
    M(bridge_plan, BRIDGE_PLAN) \
    M(revoke_bridge, NO_FIELDS) \
    M(bridge_args, BRIDGE_ARGS) \
    M(bridge_request, BRIDGE_REQUEST) \
    M(bridge_reply, BRIDGE_REPLY) \
    M(bridge_call, BRIDGE_CALL) \
    M(bridge_hangup, BRIDGE_HANGUP) \
    M(bridge_route, BRIDGE_ROUTE) \
    M(operation_log, OPERATION_LOG) \
    M(operation_record, OPERATION_RECORD) \
    M(flush_operations, NO_FIELDS) \
    M(find_operations, FIND_OPERATIONS) \
    M(operation_info, OPERATION_INFO)

// clang-format on
