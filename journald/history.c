// Writing a workspace's history.
#include "journald/journal.h"

static const char *lock_name(sb_arena *arena, const char *workspace_id)
{
    return arena_format(arena, "%s.lock", workspace_id);
}

sb_error history_list_workspaces(sb_arena *arena, os_dir dir, sb_texts *ids)
{
    os_entries entries;
    SB_TRY(os_list(arena, dir, &entries));
    SB_EACH(entry, entries)
        if (id_is_valid(entry->name))
            SB_PUSH(arena, ids, entry->name);
    return SB_OK;
}

bool history_is_claimed(os_dir dir, const char *workspace_id)
{
    SB_SCOPED_ARENA arena = {0};
    OS_SCOPED os_file lock = OS_NONE;
    os_status status;
    return !os_open_file(dir, lock_name(&arena, workspace_id), &lock, &status) && os_is_locked(lock);
}

static void drop_replacement(journal_client *client)
{
    writer_release(&client->rewriting);
    os_close(&client->replacement);
}

void history_drop_claim(journal_client *client)
{
    drop_replacement(client);
    os_close(&client->claim_lock);
    arena_release(&client->claim_arena);
    client->claimed = NULL;
}

sb_error history_release(const sb_call *call)
{
    history_drop_claim(call->role);
    return SB_OK;
}

// Replies with the last record, or an empty one.
sb_error history_claim(const sb_call *call)
{
    journal_client *client = call->role;
    const char *id = ((const sb_claim *)call->request)->workspace_id;
    history_drop_claim(client);
    if (!id_is_valid(id))
        return error_new(SB_BAD_FRAME, "\"%s\" is not a workspace's id", id);
    SB_TRY(os_open_or_create(client->dir, lock_name(call->arena, id), &client->claim_lock));
    SB_TRY(os_lock(client->claim_lock, true));

    SCOPED_LOG log = NO_LOG;
    sb_transaction last = {.step = STEP_SETTLED};
    SB_TRY(log_open(call->arena, client->dir, id, false, &log));
    uint64_t offset = log.end;
    if (offset > RECORDS_START)
        SB_TRY(log_previous(&log, call->arena, &offset, transaction_schema, &last));
    // Its writer may have been killed before the flush, and the next is about to act on it.
    if (last.step != STEP_SETTLED)
        SB_TRY(os_flush(log.file));
    client->claimed = arena_text(&client->claim_arena, id);
    return SB_SEND(call->peer, &last);
}

static SB_RESULT check_claim(const journal_client *client)
{
    return client->claimed ? SB_OK : error_new(SB_USAGE, "a history has to be claimed before it is written");
}

sb_error history_append(const sb_call *call)
{
    const journal_client *client = call->role;
    const sb_append_transaction *request = call->request;
    SCOPED_LOG log = NO_LOG;
    SB_TRY(check_claim(client));
    SB_TRY(log_open(call->arena, client->dir, client->claimed, true, &log));
    return log_append(&log, SB_MESSAGE(&request->record), request->flush);
}

static SB_RESULT rewrite(journal_client *client, const sb_rewrite_history *request)
{
    sb_log log = {.dir = client->dir, .name = client->claimed};
    if (client->replacement == OS_NONE) {
        SB_TRY(log_begin_replacement(&log, &client->replacement));
        client->rewriting = writer_begin(client->replacement, NULL);
    }
    SB_TRY(writer_add(&client->rewriting, SB_MESSAGE(&request->record)));
    return request->last ? log_replace(&log, &client->rewriting) : SB_OK;
}

sb_error history_rewrite(const sb_call *call)
{
    journal_client *client = call->role;
    const sb_rewrite_history *request = call->request;
    SB_TRY(check_claim(client));
    sb_error error = rewrite(client, request);
    if (error || request->last)
        drop_replacement(client);
    // Records that are still on their way must not start a history that lacks the earlier ones.
    if (error)
        client->claimed = NULL;
    return error;
}
