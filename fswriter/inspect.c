// Requests that only read what transactions have stored.
#include "common/base/digest.h"
#include "common/base/text.h"
#include "fswriter/plan.h"
#include "fswriter/requests.h"

sb_error transaction_find(const sb_call *call, const char *id, sb_transaction *record)
{
    sb_writer *writer = call->role;
    transaction_list found = {0};
    if (*id && *writer->site.workspace_id)
        SB_TRY(writer_find(writer, call->arena, &(sb_find_transactions){.id = id}, &found));
    if (found.count) {
        *record = found.items[0];
        return SB_OK;
    }
    if (*id)
        SB_TRY(
            writer_find(writer, call->arena, &(sb_find_transactions){.everywhere = true, .id = id}, &found));
    if (found.count)
        return error_new(SB_WORKSPACE_REPLACED,
                         "transaction %s was made in another directory, which was at %s", id,
                         found.items[0].info.workspace);
    return error_new(SB_NO_TRANSACTION, "there is no transaction \"%s\"", id);
}

// Always as the commit had them, whichever way the last pass went; for an unfinished pass, as it has.
sb_error request_list_operations(const sb_call *call)
{
    const sb_writer *writer = call->role;
    sb_transaction record;
    OS_SCOPED os_dir shelf = OS_NONE, store = OS_NONE;
    operation_list operations;
    SB_TRY(transaction_find(call, ((const sb_list_operations *)call->request)->transaction, &record));
    if (record.step == STEP_BEGUN || record.step == STEP_BLOCKED)
        record.kept = record.pass;
    if (!transaction_holds_copies(&record))
        return SB_OK;
    SB_TRY(transaction_damaged(&record,
                               os_open_beneath(writer->transactions, writer->site.workspace_id, &shelf)));
    SB_TRY(plan_open_kept(call->arena, shelf, &record, &store, &operations));
    SB_EACH(op, operations) {
        sb_operation shown = *op;
        if (record.info.state == STATE_UNDONE) {
            shown.from = op->to;
            shown.to = op->from;
        }
        if (!op->passing)
            SB_TRY(SB_SEND(call->peer, &shown));
    }
    return SB_OK;
}

// A damaged history is journald's to report.
static SB_RESULT verify_workspace(const sb_call *call, const char *workspace_id)
{
    SCOPED_SESSION session = NO_SESSION;
    transaction_list records = {0};
    sb_error error = session_begin_upkeep(call, workspace_id, &session);
    if (!error)
        error = writer_find(session.writer, call->arena, &(sb_find_transactions){workspace_id}, &records);
    if (error)
        return error_unless(error, SB_DAMAGED);
    SB_EACH(record, records) {
        sb_transaction stored = *record;
        stored.kept = record->step == STEP_BEGUN || record->step == STEP_BLOCKED ? record->pass : 0;
        operation_list operations;
        OS_SCOPED os_dir store = OS_NONE;
        error =
            stored.kept ? plan_open_kept(call->arena, session.shelf, &stored, &store, &operations) : SB_OK;
        if (!error && transaction_holds_copies(record))
            error = undo_copies_check(session.shelf, record, true);
        SB_TRY(error_is(error, SB_DAMAGED)
                   ? SB_SEND(call->peer, &(sb_finding){"transaction", record->info.id, error->message})
                   : error);
    }
    return SB_OK;
}

sb_error request_verify(const sb_call *call)
{
    os_entries shelves;
    SB_TRY(os_list(call->arena, ((const sb_writer *)call->role)->transactions, &shelves));
    SB_EACH(shelf, shelves)
        if (id_is_valid(shelf->name))
            SB_TRY(verify_workspace(call, shelf->name));
    return SB_OK;
}
