// The policy file, parsed here and nowhere else.
#pragma once

#include "common/paths/policy_paths.h"
#include "common/wire/messages.h"

// The environment stays out of sb_policy, which is stored with each draft: values may be secrets.
typedef struct {
    sb_policy stored;
    sb_texts environment; // NAME passes the caller's on; NAME=VALUE sets it
    uint64_t memory_bytes;
    uint64_t output_bytes;
    sb_bridge_limits bridge;
    sb_network_plan network; // its rules and limits
    sb_texts devices;
    sb_texts runtimes;
    bool narrows_runtimes; // an empty list is not the same as none
} sb_parsed_policy;

// SB_POLICY names the line, or the key that is unknown or has a bad value.
SB_RESULT policy_parse(sb_arena *arena, const sb_site *site, const sb_policy_source *source,
                       sb_parsed_policy *policy);
// `outcome` says what became of the run.
sb_denial policy_limit_passed(sb_arena *arena, const char *outcome, const char *key, uint64_t limit);
