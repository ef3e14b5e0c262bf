// Checking a policy before anything is done under it.
#pragma once

#include "common/wire/messages/base.h"

// clang-format off

#define CHECK_POLICY(F) \
    F(STRUCT, policy, policy_source)

// `timeout_ms` is 0 if the policy sets none.
#define POLICY_INFO(F) \
    F(TEXT, fingerprint, SB_ID_MAX) \
    F(UINT, timeout_ms, SB_ANY) \
    F(TEXT, workspace_id, SB_ID_MAX) \
    F(TEXT, workspace, SB_PATH_MAX) \
    F(STRUCT, network, network_rules)

#define SB_POLICIES_MESSAGES(M) \
    M(check_policy, CHECK_POLICY) \
    M(policy_info, POLICY_INFO)

// clang-format on
