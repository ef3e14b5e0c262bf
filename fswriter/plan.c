#include "fswriter/plan.h"

#include "common/paths/path.h"
#include "common/store/change_set.h"
#include "common/store/records.h"

#include <inttypes.h>
#include <stdio.h>

#define UNFINISHED_NAME "plan.new"

static slot_name numbered(const sb_operation *op, const char *suffix)
{
    slot_name name;
    (void)snprintf(name.text, sizeof name.text, "%" PRIu32 "%s", (uint32_t)op->slot, suffix);
    return name;
}

slot_name slot_of(const sb_operation *op)
{
    return numbered(op, "");
}

slot_name copy_of(const sb_operation *op)
{
    return numbered(op, ".copy");
}

slot_name undo_copy_of(const sb_operation *op)
{
    return op->copied ? copy_of(op) : slot_of(op);
}

bool operation_swaps(const sb_operation *op)
{
    return !op->skipped && !op->passing && !(op->from.kind == OS_DIRECTORY && op->to.kind == OS_DIRECTORY);
}

bool operation_clears(const sb_operation *op)
{
    return operation_swaps(op) && (op->to.kind == OS_ABSENT || op->from.kind == OS_DIRECTORY);
}

uint32_t opened_mode(const sb_file_state *state)
{
    return (uint32_t)state->mode | (state->kind == OS_DIRECTORY ? 0700 : state->kind == OS_FILE ? 0400 : 0);
}

const char *store_name(sb_arena *arena, const sb_transaction *record, uint64_t pass)
{
    return arena_format(arena, "%s.%" PRIu64, record->info.id, pass);
}

sb_error plan_write(os_dir store, const sb_transaction *record, const sb_operation *first, size_t count,
                    size_t stride)
{
    OS_SCOPED os_file file = OS_NONE;
    SB_TRY(os_create_file(store, UNFINISHED_NAME, &file));
    SCOPED_WRITER writer = writer_begin(file, NULL);
    SB_TRY(writer_add(&writer, SB_MESSAGE(&(sb_plan_header){record->info.id, record->pass, count})));
    for (size_t i = 0; i < count; i++)
        SB_TRY(writer_add(&writer, SB_MESSAGE((const sb_operation *)((const char *)first + i * stride))));
    SB_TRY(writer_drain(&writer));
    SB_TRY(os_flush(file));
    return os_publish_replacing(store, UNFINISHED_NAME, PLAN_NAME);
}

sb_error plan_read(sb_arena *arena, os_dir dir, const char *name, operation_list *operations)
{
    OS_SCOPED os_file file = OS_NONE;
    os_status status;
    SCOPED_READER reader = {0};
    sb_plan_header header;
    uint64_t offset = RECORDS_START;
    SB_TRY(os_open_file(dir, name, &file, &status));
    SB_TRY(reader_begin(&reader, file, "its plan"));
    SB_TRY(reader_next(&reader, arena, &offset, plan_header_schema, &header));
    if (header.operations > reader.size / RECORD_OVERHEAD)
        return reader_damaged(&reader, reader.size);
    *operations = (operation_list){SB_NEW(arena, sb_operation, header.operations), header.operations,
                                   header.operations};
    SB_EACH(op, *operations) {
        SB_TRY(reader_next(&reader, arena, &offset, operation_schema, op));
        if (!(path_is_valid(op->path) || (op->passing && !*op->path)) || !change_is_sound(&op->from, &op->to))
            return reader_damaged(&reader, offset);
    }
    return offset == reader.size ? SB_OK : reader_damaged(&reader, offset);
}

sb_error transaction_damaged(const sb_transaction *record, sb_error cause)
{
    if (!error_is(cause, SB_DAMAGED) && !error_is(cause, SB_NOT_FOUND))
        return cause;
    return error_wrap(cause, SB_DAMAGED, "what is stored of transaction %s is damaged", record->info.id);
}

sb_error plan_open_kept(sb_arena *arena, os_dir shelf, const sb_transaction *record, os_dir *store,
                        operation_list *operations)
{
    SB_TRY(
        transaction_damaged(record, os_open_beneath(shelf, store_name(arena, record, record->kept), store)));
    return transaction_damaged(record, plan_read(arena, *store, PLAN_NAME, operations));
}

bool transaction_holds_copies(const sb_transaction *record)
{
    return record->kept && record->info.state != STATE_EXPIRED;
}

static SB_RESULT check_copy(os_dir store, const sb_operation *op, bool thorough)
{
    if (!operation_swaps(op) || op->from.kind != OS_FILE)
        return SB_OK;
    os_status status;
    SB_TRY(os_status_at(store, undo_copy_of(op).text, &status));
    if (status.kind != OS_FILE)
        return error_new(SB_NOT_FOUND, "the undo copy of %s is missing", op->path);
    if (!thorough && status.size == op->from.size && status.mtime == op->from.mtime)
        return SB_OK;
    OS_SCOPED os_file file = OS_NONE;
    sb_digest digest;
    sb_error error = os_open_file(store, undo_copy_of(op).text, &file, &status);
    if (error_is(error, SB_PERMISSION))
        return error_new(SB_DAMAGED, "the undo copy of %s cannot be read", op->path);
    SB_TRY(error);
    SB_TRY(digest_file(file, op->from.size, &digest));
    if (bytes_equal(digest_bytes(&digest), op->from.digest))
        return SB_OK;
    return error_new(SB_DAMAGED, "the undo copy of %s has changed", op->path);
}

sb_error undo_copies_check(os_dir shelf, const sb_transaction *record, bool thorough)
{
    SB_SCOPED_ARENA arena = {0};
    OS_SCOPED os_dir store = OS_NONE;
    operation_list operations = {0};
    SB_TRY(plan_open_kept(&arena, shelf, record, &store, &operations));
    SB_EACH(op, operations) {
        sb_error error = check_copy(store, op, thorough);
        SB_TRY(transaction_damaged(record, thorough ? error : error_unless(error, SB_NOT_FOUND)));
    }
    return SB_OK;
}
