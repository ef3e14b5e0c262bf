// A run's network: what the host, init and journald exchange with egress.
#pragma once

#include "common/wire/messages/base.h"

enum { SB_HOST_MAX = 300, NETWORK_CONCURRENT_MAX = 4096 };

enum { DOOR_PROXY, DOOR_PORT, DOOR_INIT };
extern const char *const door_names[];

enum { VIA_HTTP, VIA_CONNECT, VIA_PORT, VIA_PUBLISHED };
extern const char *const via_names[];

// clang-format off

#define NETWORK_RULES(F) \
    F(TEXTS, allowed, SB_HOST_MAX) \
    F(TEXTS, denied, SB_HOST_MAX)

// `wanted`: the run needs egress at all. `granted` are this run's hosts, besides the policy's.
#define NETWORK_PLAN(F) \
    F(BOOL, wanted, ) \
    F(BOOL, has_proxy, ) \
    F(BOOL, asks, ) \
    F(STRUCT, rules, network_rules) \
    F(TEXTS, granted, SB_HOST_MAX) \
    F(TEXTS, published, SB_ID_MAX) \
    F(UINT, concurrent, NETWORK_CONCURRENT_MAX) \
    F(UINT, connections, SB_ANY) \
    F(UINT, timeout_ms, INT32_MAX)

#define CONNECTION_LOG(F) \
    F(TEXT, run_id, SB_ID_MAX) \
    F(STRUCT, owner, owner)

// `proxy_variables` are those of the host's own that end in _proxy. They may hold a password, and so are not
// in the plan, which goes into the sandbox.
#define OPEN_NETWORK(F) \
    F(STRUCT, run, connection_log) \
    F(STRUCT, plan, network_plan) \
    F(TEXTS, proxy_variables, SB_ARGUMENT_MAX)

#define NETWORK_QUESTION(F) \
    F(UINT, number, UINT32_MAX) \
    F(TEXT, host, SB_HOST_MAX) \
    F(UINT, port, UINT16_MAX)

#define NETWORK_ANSWER(F) \
    F(UINT, number, UINT32_MAX) \
    F(BOOL, allowed, )

// Comes with a socket. DOOR_INIT is the last; `shares_ports` says that the run has no loopback of its own.
#define NETWORK_DOOR(F) \
    F(TEXT, run_id, SB_ID_MAX) \
    F(ENUM, kind, door_names) \
    F(TEXT, target, SB_HOST_MAX) \
    F(BOOL, shares_ports, )

// Asks init for a socket that is connecting to a port inside. The reply is `done`, with the socket if any.
#define REACH_INSIDE(F) \
    F(UINT, port, UINT16_MAX) \
    F(BOOL, ipv6, )

// Stored. `sent` bytes went to the server, and `received` came from it.
#define CONNECTION(F) \
    F(ENUM, via, via_names) \
    F(TEXT, host, SB_HOST_MAX) \
    F(UINT, port, UINT16_MAX) \
    F(TEXT, address, SB_ID_MAX) \
    F(UINT, sent, SB_ANY) \
    F(UINT, received, SB_ANY) \
    F(UINT, duration_ms, SB_ANY)

#define CONNECTION_RECORD(F) \
    F(TEXT, outcome, SB_ID_MAX) \
    F(TEXT, refusal, SB_WORDS_MAX) \
    F(STRUCT, connection, connection)

#define SB_NETWORK_MESSAGES(M) \
    M(network_rules, NETWORK_RULES) \
    M(network_plan, NETWORK_PLAN) \
    M(connection_log, CONNECTION_LOG) \
    M(open_network, OPEN_NETWORK) \
    M(watch_network, NO_FIELDS) \
    M(close_network, NO_FIELDS) \
    M(network_revised, NO_FIELDS) \
    M(network_question, NETWORK_QUESTION) \
    M(network_answer, NETWORK_ANSWER) \
    M(network_door, NETWORK_DOOR) \
    M(reach_inside, REACH_INSIDE) \
    M(connection, CONNECTION) \
    M(connection_record, CONNECTION_RECORD)

// clang-format on
