#include "journald/log.h"

#include "journald/tail.h"

// A replacement may take the name while we wait for the lock.
static SB_RESULT open_locked(sb_log *log, bool create)
{
    for (;;) {
        os_status held, named;
        os_close(&log->file);
        SB_TRY(create ? os_open_or_create(log->dir, log->name, &log->file)
                      : error_unless(os_open_file(log->dir, log->name, &log->file, &held), SB_NOT_FOUND));
        if (log->file == OS_NONE)
            return SB_OK;
        SB_TRY(os_lock(log->file, true));
        SB_TRY(os_status_of(log->file, &held));
        SB_TRY(os_status_at(log->dir, log->name, &named));
        if (held.inode == named.inode)
            return SB_OK;
    }
}

sb_error log_open(sb_arena *arena, os_dir dir, const char *name, bool create, sb_log *log)
{
    *log = (sb_log){.dir = dir, .name = name, .file = OS_NONE};
    SB_TRY(open_locked(log, create));
    if (log->file == OS_NONE)
        return SB_OK;
    return tail_find_end(&log->reader, log->file, arena_format(arena, "journal/%s in the state root", name),
                         &log->end);
}

void log_unlock(const sb_log *log)
{
    if (log->file != OS_NONE)
        os_unlock(log->file);
}

static SB_RESULT write_record(sb_log *log, sb_message message, bool flush)
{
    SCOPED_WRITER writer =
        log->end ? (record_writer){.file = log->file, .offset = log->end} : writer_begin(log->file, NULL);
    // The cut has to be on the disk first, or the torn bytes could outlast the record laid over them.
    if (log->reader.size != log->end) {
        SB_TRY(os_truncate(log->file, log->end));
        SB_TRY(os_flush(log->file));
    }
    SB_TRY(log->end ? reader_hash_before(&log->reader, log->end, &writer.hash) : os_flush(log->dir));
    SB_TRY(writer_add(&writer, message));
    SB_TRY(writer_drain(&writer));
    return flush ? os_flush(log->file) : SB_OK;
}

sb_error log_append(sb_log *log, sb_message message, bool flush)
{
    sb_error error = write_record(log, message, flush);
    if (error)
        sb_ignore(os_truncate(log->file, log->end));
    return error ? error_wrap(error, error->code, "the journal cannot be written") : SB_OK;
}

sb_error log_previous(sb_log *log, sb_arena *arena, uint64_t *offset, sb_schema_getter schema, void *body)
{
    sb_record record;
    SB_TRY(reader_record_before(&log->reader, *offset, &record));
    *offset = record.start;
    return reader_decode(&log->reader, arena, &record, schema, body);
}

void log_close(sb_log *log)
{
    reader_release(&log->reader);
    os_close(&log->file);
}

static const char *replacement_name(sb_arena *arena, const sb_log *log)
{
    return arena_format(arena, "%s.new", log->name);
}

sb_error log_begin_replacement(const sb_log *log, os_file *file)
{
    SB_SCOPED_ARENA arena = {0};
    SB_TRY(os_remove(log->dir, replacement_name(&arena, log), OS_FILE));
    SB_TRY(os_create_file(log->dir, replacement_name(&arena, log), file));
    return os_lock(*file, true); // nobody appends to it before its name is on the disk
}

sb_error log_replace(const sb_log *log, record_writer *replacement)
{
    SB_SCOPED_ARENA arena = {0};
    SB_TRY(writer_drain(replacement));
    SB_TRY(os_flush(replacement->file));
    SB_TRY(os_publish_replacing(log->dir, replacement_name(&arena, log), log->name));
    return os_flush(log->dir);
}
