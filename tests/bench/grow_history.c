// Usage: grow_history STATE_ROOT WORKSPACE HOME TRANSACTIONS
// The state root must hold one real run and commit. Its records are repeated under new ids, which takes
// seconds where real commits would take many minutes. Each copy gets a store, but an empty one.
#include "common/store/records.h"
#include "common/store/site.h"
#include "fswriter/plan.h"
#include "journald/journal.h"

#include <stdio.h>
#include <stdlib.h>

typedef struct {
    os_file file;
    record_writer writer;
    SB_LIST(void *) originals;
} growing_log;

static SB_RESULT open_log(sb_arena *arena, os_dir journal, const char *name, sb_schema_getter schema,
                          growing_log *log)
{
    SCOPED_READER reader = {0};
    SB_TRY(os_open_or_create(journal, name, &log->file));
    SB_TRY(reader_begin(&reader, log->file, name));
    for (uint64_t offset = RECORDS_START; offset < reader.size;) {
        void *body = arena_alloc(arena, schema()->size);
        SB_TRY(reader_next(&reader, arena, &offset, schema, body));
        SB_PUSH(arena, &log->originals, body);
    }
    log->writer = (record_writer){.file = log->file, .offset = reader.size};
    return reader_hash_before(&reader, reader.size, &log->writer.hash);
}

static SB_RESULT repeat(growing_log *history, growing_log *audit, os_dir shelf, uint64_t number)
{
    SB_SCOPED_ARENA arena = {0};
    const char *id = id_new(&arena), *run_id = id_new_uuid(&arena);
    sb_transaction record = {0};
    SB_EACH(original, history->originals) {
        record = *(sb_transaction *)*original;
        record.info.id = id;
        record.number = record.ledger.transactions = number;
        SB_TRY(writer_add(&history->writer, SB_MESSAGE(&record)));
    }
    SB_EACH(original, audit->originals) {
        sb_audit_entry entry = *(sb_audit_entry *)*original;
        entry.transaction = *entry.transaction ? id : "";
        entry.run_id = *entry.run_id ? run_id : "";
        SB_TRY(writer_add(&audit->writer, SB_MESSAGE(&entry)));
    }
    return os_make_dir(shelf, store_name(&arena, &record, record.kept));
}

static SB_RESULT grow(char **argv)
{
    sb_site site;
    os_dir journal, stores, shelf;
    growing_log history = {0}, audit = {0};
    SB_TRY(site_open(4, argv, &site));
    SB_TRY(site_area(&site, AREA_JOURNAL, &journal));
    SB_TRY(site_area(&site, AREA_TRANSACTIONS, &stores));
    SB_TRY(os_open_beneath(stores, site.workspace_id, &shelf));
    SB_TRY(open_log(&site.arena, journal, site.workspace_id, transaction_schema, &history));
    SB_TRY(open_log(&site.arena, journal, AUDIT_NAME, audit_entry_schema, &audit));
    for (uint64_t number = 2, last = strtoull(argv[4], NULL, 10); number <= last; number++)
        SB_TRY(repeat(&history, &audit, shelf, number));
    SB_TRY(writer_drain(&history.writer));
    return writer_drain(&audit.writer);
}

int main(int argc, char **argv)
{
    sb_error error =
        argc == 5 ? grow(argv) : error_new(SB_USAGE, "it takes STATE_ROOT WORKSPACE HOME TRANSACTIONS");
    if (error)
        fprintf(stderr, "grow_history: %s\n", error->message);
    return error != SB_OK;
}
