// What the relay, the bridge's fsreader and journald agree on beyond the tables.
#pragma once

#include "common/wire/messages.h"

// Follows a role's usual arguments.
#define BRIDGE_ARGUMENT "--bridge"

enum { UUID_LENGTH = 36 };

// The streams between the two roles of a bridged run.
enum { STREAM_FROM_RELAY = 5, STREAM_TO_RELAY = 6, STREAM_FROM_READER = 8, STREAM_TO_READER = 9 };

// In lower case, with its hyphens.
bool bridge_is_uuid(const char *text);
// What a client sent. Any failure is a breach of the protocol, which ends the run.
SB_RESULT bridge_decode_request(sb_arena *arena, sb_bytes encoded, sb_bridge_request *request);
sb_denial bridge_breach(sb_arena *arena, uint64_t pid, sb_error cause);
sb_bridge_reply bridge_failure(const char *request_id, unsigned state, sb_error error);
