// Writes a run's log, with one flush for all the records that have gathered.
#include "common/store/site.h"
#include "common/wire/bridge.h"
#include "journald/journal.h"

enum { GROWTH_MIN = 16 * 1024, GROWTH_MAX = 256 * 1024 };

sb_error operations_begin(const sb_call *call)
{
    journal_client *client = call->role;
    operation_writer *log = &client->operations;
    const sb_operation_log *request = call->request;
    if (!bridge_is_uuid(request->run_id))
        return error_new(SB_USAGE, "a run's id is a UUID");
    sb_operation_log *header = SB_NEW(&log->arena, sb_operation_log, 1);
    SB_TRY(message_copy(&log->arena, SB_MESSAGE(request), header));
    log->header = header;
    log->journal = client->dir;
    return SB_OK;
}

// The lock tells readers that the run is live.
static SB_RESULT create(operation_writer *log)
{
    OS_SCOPED os_dir dir = OS_NONE;
    OS_SCOPED os_file file = OS_NONE;
    SB_TRY(site_subdirectory(log->journal, OPERATIONS_DIRECTORY, &dir));
    SB_TRY(os_create_file(dir, log->header->run_id, &file));
    SB_TRY(os_lock(file, true));
    SB_TRY(os_flush(dir));
    log->dir = os_take(&dir);
    log->writer = writer_begin(os_take(&file), NULL);
    log->created = true;
    return writer_add(&log->writer, SB_MESSAGE(log->header));
}

// Zeros are laid ahead, because a flush that has to record a new size takes twice as long.
static SB_RESULT write_out(operation_writer *log)
{
    SB_TRY(writer_drain(&log->writer));
    uint64_t end = log->writer.offset;
    if (end <= log->size)
        return SB_OK;
    SB_SCOPED_ARENA arena = {0};
    size_t growth = SB_MIN(SB_MAX(end, GROWTH_MIN), GROWTH_MAX);
    log->size = end + growth;
    return os_write_at(log->writer.file, end, (sb_bytes){arena_alloc(&arena, growth), growth});
}

static SB_RESULT flush(operation_writer *log)
{
    if (!log->created)
        return SB_OK;
    SB_TRY(write_out(log));
    log->flushed = log->writer.offset;
    return os_flush_content(log->writer.file);
}

static SB_RESULT add(operation_writer *log, sb_message record)
{
    if (!log->created)
        SB_TRY(create(log));
    SB_TRY(writer_add(&log->writer, record));
    uint64_t unflushed = log->writer.offset + log->writer.unwritten.size - log->flushed;
    return unflushed + 2 * (uint64_t)OPERATION_RECORD_MAX > OPERATIONS_UNFLUSHED_MAX ? flush(log) : SB_OK;
}

sb_error operations_serve(operation_writer *log, sb_channel *reader)
{
    SB_SCOPED_ARENA arena = {0};
    sb_message message;
    errors_release();
    SB_TRY(channel_receive(reader, &arena, SB_ALLOWED(operation_record_schema, flush_operations_schema),
                           &message));
    bool asked = message.schema == flush_operations_schema();
    sb_error error = asked ? flush(log) : add(log, message);
    if (!error && !asked && !channel_has_unread(reader))
        error = write_out(log);
    log->broken = error;
    if (error)
        sb_ignore(channel_finish(reader, error_wrap(error, error->code, "the journal cannot be written")));
    return error || !asked ? error : channel_finish(reader, SB_OK);
}

// `done` says that all before it is on the disk, so from then on nothing there can pass for a torn write.
static SB_RESULT complete(operation_writer *log)
{
    if (log->flushed != log->writer.offset + log->writer.unwritten.size)
        SB_TRY(flush(log));
    SB_TRY(writer_add(&log->writer, SB_MESSAGE(&(sb_done){})));
    SB_TRY(writer_drain(&log->writer));
    return os_truncate(log->writer.file, log->writer.offset);
}

void operations_end(operation_writer *log)
{
    if (log->created) {
        if (!log->broken)
            sb_ignore(complete(log));
        sb_ignore(operations_expire_if_due(log));
        os_close(&log->writer.file);
        os_close(&log->dir);
    }
    writer_release(&log->writer);
    arena_release(&log->arena);
    *log = (operation_writer){0};
}
