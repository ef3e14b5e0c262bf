// The sole right to change one workspace and its history, for the length of one request.
#pragma once

#include "common/store/site.h"
#include "common/wire/serve.h"

typedef struct {
    sb_site site;
    os_dir drafts;
    os_dir transactions;
    sb_channel journal;
} sb_writer;

typedef struct {
    sb_writer *writer;
    sb_arena *arena;
    const char *workspace_id;
    os_dir workspace;    // borrowed; OS_NONE for upkeep of the state root alone
    os_dir repository;   // locked: worktrees that share it are different workspaces
    os_dir shelf;        // transactions/WORKSPACE_ID
    sb_transaction last; // the history's last record
} sb_session;

typedef SB_LIST(sb_transaction) transaction_list;

#define SCOPED_SESSION __attribute__((cleanup(session_end))) sb_session
#define NO_SESSION ((sb_session){.workspace = OS_NONE, .repository = OS_NONE, .shelf = OS_NONE})

// Waits for other writers, whichever state root they use.
SB_RESULT session_begin(const sb_call *call, sb_session *session);
// For any workspace's history, without the workspace.
SB_RESULT session_begin_upkeep(const sb_call *call, const char *workspace_id, sb_session *session);
void session_end(sb_session *session);

SB_RESULT session_record(sb_session *session, sb_transaction *record, unsigned step, bool flush);
// False if the entry could not be written.
bool session_audit(const sb_session *session, unsigned event, const sb_transaction_info *about,
                   const char *outcome);
SB_RESULT writer_find(sb_writer *writer, sb_arena *arena, const sb_find_transactions *query,
                      transaction_list *found);
