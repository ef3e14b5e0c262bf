// What all connections of a run share: its rules, the person's answers, what was refused, and the journal.
// Any thread may call these.
#pragma once

#include "common/wire/channel.h"
#include "egress/chain.h"
#include "egress/refusals.h"

// They do not change once the gate is open.
typedef struct {
    sb_open_network order;
    chain_settings chain;
    int64_t timeout;
} gate_settings;

const gate_settings *gate(void);

SB_RESULT gate_open(sb_channel *host, const sb_open_network *order);
// Puts these in place of the policy's.
SB_RESULT gate_revise(const sb_network_rules *rules);
SB_RESULT gate_tell_host(sb_message message);
void gate_answer(const sb_network_answer *answer);
// Nobody is asked any more, and those who wait for an answer are refused.
void gate_stop_asking(void);
// Sends the denials. Fails if a record could not be written.
SB_RESULT gate_report(void);

// With `may_ask`, it waits for the person's answer if the plan asks.
host_verdict gate_judge(const net_endpoint *target, bool may_ask);
host_verdict gate_judge_address(net_address address, uint16_t port);
// Counts a connection that is about to be tried.
refusal gate_admit(sb_arena *arena);
void gate_deny(const refusal *refused);
void gate_record(const sb_connection_record *record);
