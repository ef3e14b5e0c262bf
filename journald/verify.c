// Reads every record of every log, and reports each log that is damaged.
#include "journald/journal.h"

static SB_RESULT read_all(const sb_call *call, const char *name, sb_schema_getter schema)
{
    SCOPED_LOG log = NO_LOG;
    SB_TRY(log_open(call->arena, ((const journal_client *)call->role)->dir, name, false, &log));
    log_unlock(&log);
    void *body = arena_alloc(call->arena, schema()->size);
    for (uint64_t offset = RECORDS_START; offset < log.end;) {
        SB_SCOPED_ARENA scratch = {0};
        SB_TRY(reader_next(&log.reader, &scratch, &offset, schema, body));
    }
    return SB_OK;
}

static SB_RESULT verify_log(const sb_call *call, const char *name, sb_schema_getter schema)
{
    sb_error error = read_all(call, name, schema);
    return error_is(error, SB_DAMAGED) ? SB_SEND(call->peer, &(sb_finding){"journal", name, error->message})
                                       : error;
}

sb_error journal_verify(const sb_call *call)
{
    sb_texts workspaces = {0};
    SB_TRY(verify_log(call, AUDIT_NAME, audit_entry_schema));
    SB_TRY(history_list_workspaces(call->arena, ((const journal_client *)call->role)->dir, &workspaces));
    SB_EACH(id, workspaces)
        SB_TRY(verify_log(call, *id, transaction_schema));
    return operations_verify(call);
}
