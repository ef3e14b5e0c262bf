// Looking up transactions. A log is read backwards, and only as far as the answer needs.
#include "common/base/text.h"
#include "journald/journal.h"

#include <stdlib.h>

typedef SB_LIST(sb_transaction) transaction_list;

static bool is_unfinished(const sb_transaction *record)
{
    return record->step == STEP_PREPARING || record->step == STEP_BEGUN || record->step == STEP_BLOCKED;
}

static bool fits(const sb_find_transactions *query, const sb_transaction *record)
{
    return (!*query->id || text_equal(query->id, record->info.id)) &&
           (query->in_state == STATE_UNKNOWN || query->in_state == record->info.state) &&
           (!query->unsettled || record->step != STEP_SETTLED);
}

// Every earlier record is of a transaction whose number is at most `ceiling`.
static bool has_enough(const sb_find_transactions *query, transaction_list found, size_t first,
                       uint64_t ceiling)
{
    uint64_t limit = *query->id ? 1 : query->limit, certain = 0;
    if (query->unsettled) // only the last record can be
        return true;
    if (!limit || found.count - first < limit)
        return false;
    for (size_t i = first; i < found.count; i++)
        certain += query->by_activity || *query->id || found.items[i].number >= ceiling;
    return certain >= limit;
}

static SB_RESULT scan(const sb_call *call, const char *workspace_id, transaction_list *found)
{
    const journal_client *client = call->role;
    const sb_find_transactions *query = call->request;
    SCOPED_LOG log = NO_LOG;
    SB_TRY(log_open(call->arena, client->dir, workspace_id, false, &log));
    // Asked under the lock: a writer gives up its claim only after its last record.
    bool being_written = history_is_claimed(client->dir, workspace_id);
    log_unlock(&log);

    SB_SCOPED_BUFFER seen = {0};
    size_t first = found->count;
    for (uint64_t offset = log.end; offset > RECORDS_START;) {
        SB_SCOPED_ARENA scratch = {0};
        sb_transaction record;
        sb_record stored;
        SB_TRY(reader_record_before(&log.reader, offset, &stored));
        SB_TRY(reader_decode(&log.reader, &scratch, &stored, transaction_schema, &record));
        offset = stored.start;
        while (seen.size <= record.number / 8)
            buffer_add(&seen, "", 1);
        uint8_t *byte = &seen.data[record.number / 8], bit = (uint8_t)(1 << record.number % 8);
        unsigned unfinished =
            being_written && record.step != STEP_BLOCKED ? STATE_UNKNOWN : STATE_RECOVERY_REQUIRED;
        unsigned state = record.info.state = is_unfinished(&record) ? unfinished : record.info.state;
        if (!(*byte & bit) && fits(query, &record)) {
            SB_TRY(reader_decode(&log.reader, call->arena, &stored, transaction_schema, &record));
            record.info.state = state;
            SB_PUSH(call->arena, found, record);
        }
        *byte |= bit;
        if (has_enough(query, *found, first, record.ledger.transactions))
            break;
    }
    return SB_OK;
}

static int by_number(const void *a, const void *b)
{
    uint64_t one = ((const sb_transaction *)a)->number, other = ((const sb_transaction *)b)->number;
    return (one < other) - (one > other);
}

static int by_time(const void *a, const void *b)
{
    int64_t one = ((const sb_transaction *)a)->info.created,
            other = ((const sb_transaction *)b)->info.created;
    return (one < other) - (one > other);
}

sb_error history_find(const sb_call *call)
{
    const journal_client *client = call->role;
    const sb_find_transactions *query = call->request;
    const char *own = *query->workspace_id ? query->workspace_id : client->workspace_id;
    sb_texts workspaces = {0};
    if (query->everywhere)
        SB_TRY(history_list_workspaces(call->arena, client->dir, &workspaces));
    else if (id_is_valid(own))
        SB_PUSH(call->arena, &workspaces, own);
    else
        return error_new(SB_USAGE, "the look-up names no workspace");

    transaction_list found = {0};
    sb_error first = SB_OK;
    // One workspace's damage must not keep the others' transactions from being found.
    SB_EACH(id, workspaces) {
        sb_error error = scan(call, *id, &found);
        if (!query->everywhere)
            SB_TRY(error);
        first = first ? first : error;
    }
    if (found.count && !query->by_activity)
        qsort(found.items, found.count, sizeof(sb_transaction), workspaces.count > 1 ? by_time : by_number);
    found.count = query->limit ? SB_MIN(found.count, query->limit) : found.count;
    SB_EACH(record, found)
        SB_TRY(SB_SEND(call->peer, record));
    return first;
}
