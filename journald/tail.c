#include "journald/tail.h"

enum { SECTOR = 512, TORN_MAX = 256 * 1024, LENGTH = 4 };

static bool is_zero(const uint8_t *bytes, size_t size)
{
    while (size && !bytes[size - 1])
        size--;
    return size == 0;
}

// A disk writes whole sectors, and what it had not written reads as zeros.
static bool has_unwritten_sector(uint64_t offset, sb_bytes tail)
{
    bool length_is_right = load_u32(tail.data) == tail.size - RECORD_OVERHEAD;
    for (size_t at = 0, size; at < tail.size; at += size) {
        size = SB_MIN(SECTOR - (offset + at) % SECTOR, tail.size - at);
        if (is_zero(tail.data + at, size) && (at > 0 || size >= LENGTH || !length_is_right))
            return true;
    }
    return false;
}

static bool has_record_shape(sb_bytes tail, size_t at)
{
    uint64_t length = load_u32(tail.data + at), end = at + length + RECORD_OVERHEAD;
    return length && end <= tail.size && load_u32(tail.data + end - LENGTH) == length;
}

static bool is_torn(uint64_t offset, sb_bytes tail)
{
    if (tail.size <= RECORD_OVERHEAD)
        return true;
    for (size_t at = 1; at + RECORD_OVERHEAD < tail.size; at++)
        if (has_record_shape(tail, at))
            return false;
    size_t length = tail.size - RECORD_OVERHEAD;
    bool whole = has_record_shape(tail, 0) || load_u32(tail.data) == length ||
                 load_u32(tail.data + tail.size - LENGTH) == length;
    return !whole || has_unwritten_sector(offset, tail);
}

static SB_RESULT check_tail(record_reader *reader, uint64_t offset)
{
    sb_bytes tail = {NULL, reader->size - offset};
    if (tail.size > TORN_MAX)
        return reader_damaged(reader, offset);
    SB_TRY(reader_bytes(reader, offset, tail.size, &tail.data));
    bool header_lost = offset == 0 && !is_zero(tail.data, RECORDS_START);
    return !header_lost && is_torn(offset, tail) ? SB_OK : reader_damaged(reader, offset);
}

sb_error tail_find_end(record_reader *reader, os_file file, const char *name, uint64_t *end)
{
    *end = 0;
    sb_error error = reader_begin(reader, file, name);
    if (error_is(error, SB_DAMAGED))
        return reader->size < RECORDS_START ? SB_OK : check_tail(reader, 0);
    SB_TRY(error);

    sb_record record;
    *end = reader->size;
    error = *end == RECORDS_START ? SB_OK : reader_record_before(reader, *end, &record);
    if (!error_is(error, SB_DAMAGED))
        return error;
    for (*end = RECORDS_START; !(error = reader_record_at(reader, *end, &record));)
        *end = record.end;
    return error->code == SB_DAMAGED ? check_tail(reader, *end) : error;
}
