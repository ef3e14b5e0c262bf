// Looks up operations, and checks their logs.
#include "common/base/text.h"
#include "common/wire/bridge.h"
#include "journald/journal.h"
#include "journald/operations/scan.h"

#include <ctype.h>
#include <string.h>

// An operation whose latest record so far is not final.
typedef struct {
    char request_id[SB_ID_MAX + 1];
    uint64_t record_end;
} unfinished;

typedef SB_LIST(unfinished) unfinished_list;

static SB_RESULT take_uuid(sb_arena *arena, const char *given, const char *what, const char **id)
{
    char *lower = arena_text(arena, given);
    for (char *at = lower; *at; at++)
        *at = (char)tolower((unsigned char)*at);
    *id = lower;
    if (bridge_is_uuid(lower))
        return SB_OK;
    return error_remedy(
        error_new(SB_USAGE, "\"%.40s\" is not a %s id", given, what),
        "Give a UUID: a run's is its report's runId, and a request's the client's lastRequestId.");
}

static SB_RESULT send_info(sb_channel *peer, const operation_scan *scan, sb_operation_record record)
{
    const sb_operation_log *log = &scan->header;
    // Nobody is left to finish it, and what became of it is not ours to guess.
    if (record.state < OPERATION_SUCCEEDED && !scan->live)
        record.state = OPERATION_UNKNOWN;
    return SB_SEND(peer, &(sb_operation_info){log->run_id, true, log->workspace, log->owner,
                                              log->policy_fingerprint, record});
}

static void note_progress(sb_arena *arena, unfinished_list *open, const sb_operation_record *record,
                          uint64_t end)
{
    for (size_t i = 0; i < open->count; i++)
        if (text_equal(open->items[i].request_id, record->request_id))
            open->items[i] = open->items[--open->count];
    if (record->state >= OPERATION_SUCCEEDED)
        return;
    SB_PUSH(arena, open, (unfinished){.record_end = end});
    memcpy(open->items[open->count - 1].request_id, record->request_id, strlen(record->request_id) + 1);
}

// Those that finished come in that order, and the others after them.
static SB_RESULT send_matches(const sb_call *call, operation_scan *scan, const char *wanted, bool *found)
{
    unfinished_list open = {0};
    while (!scan->ended && !(*wanted && *found)) {
        SB_SCOPED_ARENA scratch = {0};
        sb_operation_record record;
        SB_TRY(scan_next(scan, &scratch, wanted, &record));
        if (scan->ended || (*wanted && !text_equal(record.request_id, wanted)))
            continue;
        note_progress(call->arena, &open, &record, scan->offset);
        *found = record.state >= OPERATION_SUCCEEDED;
        if (*found)
            SB_TRY(send_info(call->peer, scan, record));
    }
    SB_EACH(each, open) {
        sb_record stored;
        sb_operation_record record;
        SB_TRY(reader_record_before(&scan->reader, each->record_end, &stored));
        SB_TRY(reader_decode(&scan->reader, call->arena, &stored, operation_record_schema, &record));
        SB_TRY(send_info(call->peer, scan, record));
        *found = true;
    }
    return SB_OK;
}

sb_error operations_find(const sb_call *call)
{
    const sb_find_operations *request = call->request;
    const char *run_id, *request_id = "";
    SB_TRY(take_uuid(call->arena, request->run_id, "run", &run_id));
    if (*request->request_id)
        SB_TRY(take_uuid(call->arena, request->request_id, "request", &request_id));
    SCOPED_SCAN scan = NO_SCAN;
    bool found = false;
    SB_TRY(scan_open(call->arena, ((const journal_client *)call->role)->dir, run_id, &scan));
    SB_TRY(send_matches(call, &scan, request_id, &found));
    if (found || !*request_id)
        return SB_OK;
    return SB_SEND(call->peer, &(sb_operation_info){.run_id = run_id, .record.request_id = request_id});
}

static SB_RESULT read_all(os_dir journal, const char *run_id)
{
    SB_SCOPED_ARENA arena = {0};
    SCOPED_SCAN scan = NO_SCAN;
    SB_TRY(scan_open(&arena, journal, run_id, &scan));
    while (!scan.ended) {
        SB_SCOPED_ARENA scratch = {0};
        SB_TRY(scan_next(&scan, &scratch, "", &(sb_operation_record){0}));
    }
    return SB_OK;
}

sb_error operations_verify(const sb_call *call)
{
    os_dir journal = ((const journal_client *)call->role)->dir;
    OS_SCOPED os_dir dir = OS_NONE;
    os_entries logs = {0};
    sb_error error = os_open_beneath(journal, OPERATIONS_DIRECTORY, &dir);
    SB_TRY(error_unless(error ? error : os_list(call->arena, dir, &logs), SB_NOT_FOUND));
    SB_EACH(log, logs) {
        error = bridge_is_uuid(log->name) ? read_all(journal, log->name) : SB_OK;
        SB_TRY(error_is(error, SB_DAMAGED)
                   ? SB_SEND(call->peer, &(sb_finding){"journal", log->name, error->message})
                   : error);
    }
    return SB_OK;
}
