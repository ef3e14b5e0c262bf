#include "fswriter/session.h"

#include "common/git/layout.h"
#include "common/os/system.h"
#include "common/store/tree.h"

sb_error session_begin_upkeep(const sb_call *call, const char *workspace_id, sb_session *session)
{
    sb_writer *writer = session->writer = call->role;
    session->arena = call->arena;
    session->workspace_id = workspace_id;
    SB_TRY(SB_ASK(&writer->journal, call->arena, &(sb_claim){workspace_id}, &session->last));
    return site_subdirectory(writer->transactions, workspace_id, &session->shelf);
}

sb_error session_begin(const sb_call *call, sb_session *session)
{
    const sb_site *site = &((sb_writer *)call->role)->site;
    if (site->workspace == OS_NONE)
        return error_new(SB_USAGE, "this request needs a workspace");
    SB_TRY(os_lock(site->workspace, true));
    session->workspace = site->workspace;
    SB_TRY(site_check_workspace(site));
    tree_graft(site->workspace, site->git_root.path ? site->git_root.dir : OS_NONE);
    if (!tree_open(site->workspace, GIT_DIR, &session->repository))
        SB_TRY(os_lock(session->repository, true));
    return session_begin_upkeep(call, site->workspace_id, session);
}

void session_end(sb_session *session)
{
    if (session->writer)
        sb_ignore(SB_TELL(&session->writer->journal, &(sb_release){}));
    if (session->workspace != OS_NONE)
        os_unlock(session->workspace);
    os_close(&session->repository);
    os_close(&session->shelf);
}

sb_error session_record(sb_session *session, sb_transaction *record, unsigned step, bool flush)
{
    record->step = step;
    SB_TRY(SB_TELL(&session->writer->journal, &(sb_append_transaction){*record, flush}));
    session->last = *record;
    return SB_OK;
}

bool session_audit(const sb_session *session, unsigned event, const sb_transaction_info *about,
                   const char *outcome)
{
    sb_audit_entry entry = {.time = os_now(),
                            .event = event,
                            .outcome = outcome,
                            .workspace = about->workspace,
                            .draft = about->draft,
                            .transaction = about->id,
                            .command = about->command,
                            .owner = about->owner};
    return SB_TELL(&session->writer->journal, &entry) == SB_OK;
}

sb_error writer_find(sb_writer *writer, sb_arena *arena, const sb_find_transactions *query,
                     transaction_list *found)
{
    *found = (transaction_list){0};
    SB_TRY(channel_request(&writer->journal, SB_MESSAGE(query)));
    for (sb_message item;;) {
        SB_TRY(channel_next(&writer->journal, arena, SB_ALLOWED(transaction_schema), &item));
        if (!item.schema)
            return SB_OK;
        SB_PUSH(arena, found, *(const sb_transaction *)item.body);
    }
}
