// Going back: undo and redo each reverse a transaction's last pass, and recovery its unfinished one.
#include "common/base/text.h"
#include "fswriter/pass.h"
#include "fswriter/requests.h"

static SB_RESULT find_default(const sb_call *call, unsigned action, sb_transaction *record)
{
    sb_writer *writer = call->role;
    sb_find_transactions query = {.in_state = action == ACTION_UNDO ? STATE_COMMITTED : STATE_UNDONE,
                                  .by_activity = action == ACTION_REDO,
                                  .limit = 1};
    transaction_list found;
    SB_TRY(writer_find(writer, call->arena, &query, &found));
    if (!found.count)
        return error_new(SB_NO_TRANSACTION, "this workspace has nothing to %s", action_names[action]);
    *record = found.items[0];
    return SB_OK;
}

// What comes back from deletion has its old time. What is reverted has the present one, so that
// builds notice. A redo gives the times that a commit would.
static SB_RESULT fill_pass(sb_pass *pass)
{
    operation_list last;
    SB_TRY(plan_open_kept(pass->arena, pass->session->shelf, &pass->record, &pass->source, &last));
    pass->entries.items = SB_NEW(pass->arena, pass_entry, last.count);
    SB_EACH(op, last)
        if (!op->passing)
            pass->entries.items[pass->entries.count++] = (pass_entry){
                {op->path, op->slot, op->to, op->from, .ignored = op->ignored},
                .source_copied = op->copied,
                .was_skipped = op->skipped,
                .keeps_time = pass->record.action == ACTION_UNDO ? op->to.kind != op->from.kind : op->ignored,
            };
    return SB_OK;
}

static SB_RESULT reverse(sb_session *session, sb_transaction record, unsigned action, sb_outcome *outcome)
{
    record.action = action;
    record.source = record.kept;
    record.ledger = session->last.ledger;
    record.info.workspace = session->writer->site.workspace_path;
    SCOPED_PASS pass = pass_new(session, &record);
    sb_error error = fill_pass(&pass);
    if (!error)
        error = pass_run(&pass);
    *outcome = (sb_outcome){record.info.id, pass.record.info.state, record.info.changes};
    outcome->audit_failed =
        !session_audit(session, action == ACTION_UNDO ? EVENT_UNDO : EVENT_REDO, &record.info,
                       error ? error_names[error->code] : state_names[outcome->state]);
    return error;
}

static SB_RESULT go_back(const sb_call *call, const char *id, unsigned action)
{
    SCOPED_SESSION session = NO_SESSION;
    sb_outcome outcome;
    sb_transaction record;
    SB_TRY(session_begin(call, &session));
    SB_TRY(pass_recover(&session, false, &outcome));
    // Whoever says `undo` after a crash means what was cut short, and not the one before it as well.
    if (action == ACTION_UNDO && *outcome.transaction && outcome.state != STATE_COMMITTED &&
        (!*id || text_equal(id, outcome.transaction))) {
        SB_PUSH(call->arena, &outcome.notes, "it had not finished, and was rolled back");
        return SB_SEND(call->peer, &outcome);
    }
    SB_TRY(*id ? transaction_find(call, id, &record) : find_default(call, action, &record));
    unsigned state = record.info.state;
    if (state == STATE_EXPIRED)
        return error_new(SB_EXPIRED, "transaction %s has expired: its undo copies are gone", record.info.id);
    if (state == STATE_ABORTED && action == ACTION_REDO)
        return error_new(SB_NO_TRANSACTION, "transaction %s was never committed", record.info.id);
    outcome = (sb_outcome){record.info.id, state};
    if (state == (action == ACTION_UNDO ? STATE_COMMITTED : STATE_UNDONE))
        SB_TRY(reverse(&session, record, action, &outcome));
    return SB_SEND(call->peer, &outcome);
}

sb_error request_undo(const sb_call *call)
{
    return go_back(call, ((const sb_undo *)call->request)->transaction, ACTION_UNDO);
}

sb_error request_redo(const sb_call *call)
{
    return go_back(call, ((const sb_redo *)call->request)->transaction, ACTION_REDO);
}

sb_error request_recover(const sb_call *call)
{
    SCOPED_SESSION session = NO_SESSION;
    sb_outcome outcome;
    SB_TRY(session_begin(call, &session));
    SB_TRY(pass_recover(&session, ((const sb_recover *)call->request)->keep_current, &outcome));
    return *outcome.transaction ? SB_SEND(call->peer, &outcome) : SB_OK;
}
