// Every message on a channel and every stored record. docs/protocol.md says who sends which.
// A stored table may gain fields only together with a new format version (common/store/records.h).
#pragma once

#include "common/wire/messages/base.h"
#include "common/wire/messages/bridge.h"
#include "common/wire/messages/checkpoints.h"
#include "common/wire/messages/drafts.h"
#include "common/wire/messages/journal.h"
#include "common/wire/messages/network.h"
#include "common/wire/messages/policies.h"
#include "common/wire/messages/reads.h"
#include "common/wire/messages/runs.h"
#include "common/wire/messages/transactions.h"

// clang-format off

// A table comes after those that it nests.
#define SB_MESSAGES(M) \
    SB_BASE_MESSAGES(M) \
    SB_NETWORK_MESSAGES(M) \
    SB_POLICIES_MESSAGES(M) \
    SB_BRIDGE_MESSAGES(M) \
    SB_RUNS_MESSAGES(M) \
    SB_READS_MESSAGES(M) \
    SB_DRAFTS_MESSAGES(M) \
    SB_CHECKPOINTS_MESSAGES(M) \
    SB_TRANSACTIONS_MESSAGES(M) \
    SB_JOURNAL_MESSAGES(M)

SB_MESSAGES(SB_DECLARE_MESSAGE)

#define SB_SCHEMA_CASE(name, FIELDS) , sb_##name: name##_schema
#define SB_SCHEMA_OF(pointer) _Generic(*(pointer) SB_MESSAGES(SB_SCHEMA_CASE))

// clang-format on

// Pairs a pointer to any of the structs with its table.
#define SB_MESSAGE(...) ((sb_message){SB_SCHEMA_OF((__VA_ARGS__))(), (__VA_ARGS__)})
// The body if the message is a NAME, else NULL.
#define SB_AS(name, message) ((message).schema == name##_schema() ? (const sb_##name *)(message).body : NULL)
#define SB_ALLOWED(...) ((const sb_schema_getter[]){__VA_ARGS__, NULL})
