// The audit log: every run, and every attempt to change a workspace.
#include "common/base/text.h"
#include "common/os/system.h"
#include "journald/journal.h"

#include <stdio.h>

static SB_RESULT open_audit(const sb_call *call, bool create, sb_log *log)
{
    return log_open(call->arena, ((const journal_client *)call->role)->dir, AUDIT_NAME, create, log);
}

sb_error audit_append(const sb_call *call)
{
    SCOPED_LOG log = NO_LOG;
    const sb_audit_entry *entry = call->request;
    ((journal_client *)call->role)->runs_commands |= entry->event == EVENT_RUN_STARTED;
    sb_error error = open_audit(call, true, &log);
    if (error_is(error, SB_DAMAGED))
        return error_remedy(error, "Move that file out of the state root; a new audit log then begins.");
    SB_TRY(error);
    // A run changes nothing that lasts, and a flush would cost as much as the run.
    bool lasting = entry->event == EVENT_COMMIT || entry->event == EVENT_UNDO || entry->event == EVENT_REDO ||
                   entry->event == EVENT_RECOVERY;
    return log_append(&log, SB_MESSAGE(entry), lasting);
}

sb_error audit_record_refusal(const sb_call *call)
{
    const sb_record_refusal *refused = call->request;
    sb_audit_entry entry = {.time = os_now(),
                            .event = EVENT_REFUSAL,
                            .outcome = refused->code,
                            .workspace = ((const journal_client *)call->role)->site->workspace_path,
                            .run_id = refused->run_id,
                            .refusal = refused->message};
    return audit_append(&(sb_call){call->role, call->peer, call->arena, &entry});
}

static bool is_about(const sb_audit_entry *entry, const char *workspace)
{
    return !workspace || !*workspace || text_equal(entry->workspace, workspace);
}

static SB_RESULT first_wanted(sb_log *log, const sb_list_audit *query, uint64_t *start)
{
    *start = query->limit && log->end ? log->end : RECORDS_START;
    for (uint64_t found = 0; *start > RECORDS_START && found < query->limit;) {
        SB_SCOPED_ARENA scratch = {0};
        sb_audit_entry entry;
        SB_TRY(log_previous(log, &scratch, start, audit_entry_schema, &entry));
        found += is_about(&entry, query->workspace);
    }
    return SB_OK;
}

sb_error audit_list(const sb_call *call)
{
    const sb_list_audit *query = call->request;
    SCOPED_LOG log = NO_LOG;
    SB_TRY(open_audit(call, false, &log));
    log_unlock(&log);
    sb_record record;
    uint64_t offset;
    SB_TRY(first_wanted(&log, query, &offset));
    for (; offset < log.end; offset = record.end) {
        SB_SCOPED_ARENA scratch = {0};
        SB_TRY(reader_record_at(&log.reader, offset, &record));
        sb_audit_link link = {.previous = digest_bytes(&record.previous), .hash = digest_bytes(&record.hash)};
        SB_TRY(reader_decode(&log.reader, &scratch, &record, audit_entry_schema, &link.entry));
        if (is_about(&link.entry, query->workspace))
            SB_TRY(SB_SEND(call->peer, &link));
    }
    return SB_OK;
}

typedef struct {
    char run_id[SB_ID_MAX + 1];
    char outcome[SB_ID_MAX + 1];
    uint64_t exit_code;
} run_end;

typedef SB_LIST(run_end) run_ends;

// A run with no end on record is `unknown`, whether it is still going or was killed.
static SB_RESULT send_run(sb_channel *peer, const sb_audit_entry *start, run_ends *ends)
{
    run_end end = {.outcome = "unknown"};
    for (size_t i = 0; i < ends->count; i++) {
        if (text_equal(ends->items[i].run_id, start->run_id)) {
            end = ends->items[i];
            ends->items[i] = ends->items[--ends->count];
            break;
        }
    }
    sb_run_info run = {start->run_id,  end.outcome,   start->time, start->workspace,
                       start->command, end.exit_code, start->owner};
    return SB_SEND(peer, &run);
}

sb_error audit_list_runs(const sb_call *call)
{
    SCOPED_LOG log = NO_LOG;
    const sb_list_runs *query = call->request;
    run_ends ends = {0};
    uint64_t left = query->limit ? query->limit : UINT64_MAX;
    SB_TRY(open_audit(call, false, &log));
    log_unlock(&log);
    for (uint64_t offset = log.end; offset > RECORDS_START && left;) {
        SB_SCOPED_ARENA scratch = {0};
        sb_audit_entry entry;
        SB_TRY(log_previous(&log, &scratch, &offset, audit_entry_schema, &entry));
        if (!is_about(&entry, query->workspace))
            continue;
        if (entry.event == EVENT_RUN_STARTED) {
            SB_TRY(send_run(call->peer, &entry, &ends));
            left--;
        }
        if (entry.event != EVENT_RUN_ENDED)
            continue;
        run_end end = {.exit_code = entry.exit_code};
        (void)snprintf(end.run_id, sizeof end.run_id, "%s", entry.run_id);
        (void)snprintf(end.outcome, sizeof end.outcome, "%s", entry.outcome);
        SB_PUSH(call->arena, &ends, end);
    }
    return SB_OK;
}

static SB_RESULT first_since(sb_log *log, int64_t time, uint64_t *start)
{
    for (uint64_t next = *start = RECORDS_START; *start < log->end; *start = next) {
        SB_SCOPED_ARENA scratch = {0};
        sb_audit_entry entry;
        SB_TRY(reader_next(&log->reader, &scratch, &next, audit_entry_schema, &entry));
        if (entry.time >= time)
            break;
    }
    return SB_OK;
}

// The rest keeps its bytes and its hashes: the new header carries the last hash that was dropped.
sb_error audit_trim(const sb_call *call)
{
    SCOPED_LOG log = NO_LOG;
    uint64_t start;
    int64_t before = ((const sb_trim_audit *)call->request)->before;
    SB_TRY(operations_expire(((const journal_client *)call->role)->dir, before, UINT64_MAX));
    SB_TRY(open_audit(call, false, &log));
    SB_TRY(first_since(&log, before, &start));
    if (start == RECORDS_START)
        return SB_OK;
    sb_digest seed;
    OS_SCOPED os_file file = OS_NONE;
    SB_TRY(reader_hash_before(&log.reader, start, &seed));
    SB_TRY(log_begin_replacement(&log, &file));
    SCOPED_WRITER writer = writer_begin(file, &seed);
    for (size_t size; start < log.end; start += size) {
        const uint8_t *bytes;
        size = SB_MIN(log.end - start, 64 * SB_KIB);
        SB_TRY(reader_bytes(&log.reader, start, size, &bytes));
        buffer_add(&writer.unwritten, bytes, size);
        SB_TRY(writer_drain(&writer));
    }
    return log_replace(&log, &writer);
}
