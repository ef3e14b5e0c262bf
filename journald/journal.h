// journald's requests. The journal is one audit log, and one log of transactions for each workspace.
#pragma once

#include "common/store/site.h"
#include "common/wire/serve.h"
#include "journald/log.h"
#include "journald/operations/operations.h"

#define AUDIT_NAME "audit"

// One for each channel.
typedef struct {
    os_dir dir;
    const char *workspace_id; // the host's, or ""
    sb_channel channel;
    // A claim is the right to write one workspace's history. It is held here, not by the writer, so
    // that it outlasts any record that a killed writer left in its pipe.
    sb_arena claim_arena;
    const char *claimed;
    os_file claim_lock;
    os_file replacement;
    record_writer rewriting;
    bool runs_commands;
    operation_writer operations;
    sb_site *site;
    sb_connection_log *connections; // set once the channel is that of egress
} journal_client;

// history.c
SB_RESULT history_claim(const sb_call *call);
SB_RESULT history_release(const sb_call *call);
SB_RESULT history_append(const sb_call *call);
SB_RESULT history_rewrite(const sb_call *call);
void history_drop_claim(journal_client *client);
SB_RESULT history_list_workspaces(sb_arena *arena, os_dir dir, sb_texts *ids);
bool history_is_claimed(os_dir dir, const char *workspace_id);

// search.c
SB_RESULT history_find(const sb_call *call);

// audit.c
SB_RESULT audit_append(const sb_call *call);
SB_RESULT audit_record_refusal(const sb_call *call);
SB_RESULT audit_list(const sb_call *call);
SB_RESULT audit_list_runs(const sb_call *call);
SB_RESULT audit_trim(const sb_call *call);

// connections.c
SB_RESULT connections_begin(const sb_call *call);
SB_RESULT connections_append(const sb_call *call);

// verify.c
SB_RESULT journal_verify(const sb_call *call);
