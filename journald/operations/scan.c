#include "journald/operations/scan.h"

#include "common/base/text.h"

enum { SECTOR = 512, LENGTH = 4, HEADER_MAX = SB_PATH_MAX + OPERATION_RECORD_MAX, PIECE = 64 * 1024 };

// Where the bytes that are not zero end, looking no further back than `from`.
static SB_RESULT find_last_written(record_reader *reader, uint64_t from, uint64_t *end)
{
    for (*end = reader->size; *end > from;) {
        const uint8_t *bytes;
        size_t size = SB_MIN(*end - from, PIECE);
        SB_TRY(reader_bytes(reader, *end - size, size, &bytes));
        for (; size && !bytes[size - 1]; size--)
            --*end;
        if (size)
            break;
    }
    return SB_OK;
}

// A disk writes whole sectors, in any order, and one that it had not written is zeros from some record on.
static bool meets_unwritten_sector(record_reader *reader, uint64_t from, uint64_t to)
{
    for (size_t size; from < to; from += size) {
        const uint8_t *bytes;
        size = SB_MIN(SECTOR - from % SECTOR, reader->size - from);
        if (!size)
            return true;
        size_t zeros = 0;
        if (!reader_bytes(reader, from, size, &bytes))
            while (zeros < size && !bytes[zeros])
                zeros++;
        if (zeros == size)
            return true;
    }
    return false;
}

static uint64_t length_at(record_reader *reader, uint64_t offset)
{
    const uint8_t *bytes;
    return reader_bytes(reader, offset, LENGTH, &bytes) ? 0 : load_u32(bytes);
}

// What stands at the offset is no record. That is the end, if a write that was cut short explains it.
static SB_RESULT end_or_damage(operation_scan *scan, sb_error cause)
{
    if (!error_is(cause, SB_DAMAGED) || scan->complete)
        return cause;
    scan->ended = true;
    uint64_t written, at = scan->offset, length = at ? length_at(&scan->reader, at) : 0;
    if (scan->live)
        return SB_OK;
    SB_TRY(find_last_written(&scan->reader, at, &written));
    bool plausible = written - at <= OPERATIONS_UNFLUSHED_MAX &&
                     length <= (at == RECORDS_START ? HEADER_MAX : OPERATION_RECORD_MAX);
    return plausible && meets_unwritten_sector(&scan->reader, at, at + length + RECORD_OVERHEAD) ? SB_OK
                                                                                                 : cause;
}

static bool is_done(sb_bytes payload)
{
    SB_SCOPED_BUFFER done = {0};
    message_encode(&done, SB_MESSAGE(&(sb_done){}));
    return bytes_equal(payload, buffer_bytes(&done));
}

sb_error scan_open(sb_arena *arena, os_dir journal, const char *run_id, operation_scan *scan)
{
    OS_SCOPED os_dir dir = OS_NONE;
    os_status status;
    sb_record last;
    sb_error error = os_open_beneath(journal, OPERATIONS_DIRECTORY, &dir);
    SB_TRY(error_unless(error ? error : os_open_file(dir, run_id, &scan->file, &status), SB_NOT_FOUND));
    scan->ended = scan->file == OS_NONE;
    if (scan->ended)
        return SB_OK;
    scan->live = os_is_locked(scan->file);
    const char *name = arena_format(arena, "journal/" OPERATIONS_DIRECTORY "/%s in the state root", run_id);
    error = reader_begin(&scan->reader, scan->file, name);
    if (error)
        return end_or_damage(scan, error);
    scan->offset = RECORDS_START;
    scan->complete = !reader_record_before(&scan->reader, scan->reader.size, &last) && is_done(last.payload);
    uint64_t next = scan->offset;
    SB_TRY(
        end_or_damage(scan, reader_next(&scan->reader, arena, &next, operation_log_schema, &scan->header)));
    scan->offset = next;
    return scan->ended || text_equal(scan->header.run_id, run_id)
               ? SB_OK
               : reader_damaged(&scan->reader, RECORDS_START);
}

// Hashing every record would cost ten times as much as looking through it.
static void pass_others(operation_scan *scan, const char *needle)
{
    for (uint64_t length; (length = length_at(&scan->reader, scan->offset));
         scan->offset += length + RECORD_OVERHEAD) {
        const uint8_t *bytes;
        if (length > OPERATION_RECORD_MAX ||
            reader_bytes(&scan->reader, scan->offset, length + RECORD_OVERHEAD, &bytes) ||
            load_u32(bytes + length + RECORD_OVERHEAD - LENGTH) != length ||
            text_contains((sb_bytes){bytes + LENGTH, length}, needle))
            return;
    }
}

sb_error scan_next(operation_scan *scan, sb_arena *arena, const char *needle, sb_operation_record *record)
{
    if (*needle)
        pass_others(scan, needle);
    sb_record found;
    scan->ended = scan->offset == scan->reader.size;
    if (!scan->ended)
        SB_TRY(end_or_damage(scan, reader_record_at(&scan->reader, scan->offset, &found)));
    if (scan->ended)
        return SB_OK;
    scan->offset = found.end;
    scan->ended = found.payload.size < RECORD_OVERHEAD && is_done(found.payload);
    return scan->ended ? SB_OK : reader_decode(&scan->reader, arena, &found, operation_record_schema, record);
}

void scan_close(operation_scan *scan)
{
    reader_release(&scan->reader);
    os_close(&scan->file);
}
