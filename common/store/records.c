#include "common/store/records.h"

#include "common/wire/channel.h"

#include <inttypes.h>
#include <string.h>

static const char magic[8] = {'Y', 'C', 'o', 'd', 'e', 'S', 'B', '\n'};

// A record is: length, payload, hash, length. The header ends like a record of length 0.
enum { LENGTH = 4, TRAILER = SHA256_SIZE + LENGTH, BATCH = 64 * 1024, FIRST_WINDOW = 4096 };

static void add_u32(sb_buffer *out, uint32_t value)
{
    uint8_t bytes[LENGTH];
    store_u32(bytes, value);
    buffer_add(out, bytes, sizeof bytes);
}

record_writer writer_begin(os_file file, const sb_digest *seed)
{
    record_writer writer = {.file = file, .hash = seed ? *seed : (sb_digest){.size = SHA256_SIZE}};
    buffer_add(&writer.unwritten, magic, sizeof magic);
    add_u32(&writer.unwritten, RECORDS_VERSION);
    buffer_add(&writer.unwritten, writer.hash.bytes, SHA256_SIZE);
    add_u32(&writer.unwritten, 0);
    return writer;
}

sb_error writer_add(record_writer *writer, sb_message message)
{
    sb_buffer *out = &writer->unwritten;
    add_u32(out, 0);
    size_t start = out->size;
    message_encode(out, message);
    sb_bytes payload = {out->data + start, out->size - start};
    store_u32(out->data + start - LENGTH, (uint32_t)payload.size);
    writer->hash = digest_pair(digest_bytes(&writer->hash), payload);
    buffer_add(out, writer->hash.bytes, SHA256_SIZE);
    add_u32(out, (uint32_t)payload.size);
    return out->size >= BATCH ? writer_drain(writer) : SB_OK;
}

sb_error writer_drain(record_writer *writer)
{
    SB_TRY(os_write_at(writer->file, writer->offset, buffer_bytes(&writer->unwritten)));
    writer->offset += writer->unwritten.size;
    buffer_resize(&writer->unwritten, 0);
    return SB_OK;
}

void writer_release(record_writer *writer)
{
    buffer_release(&writer->unwritten);
}

sb_error reader_damaged(const record_reader *reader, uint64_t offset)
{
    return error_new(SB_DAMAGED, "%s is damaged at byte %" PRIu64, reader->name, offset);
}

// The window starts small, for those who want one record, and grows for those who scan.
sb_error reader_bytes(record_reader *reader, uint64_t offset, size_t size, const uint8_t **bytes)
{
    if (offset > reader->size || size > reader->size - offset)
        return reader_damaged(reader, offset);
    if (offset < reader->window_at || offset + size > reader->window_at + reader->window.size) {
        size_t span = SB_MAX(size, SB_MIN(SB_MAX(reader->window.capacity * 2, FIRST_WINDOW), BATCH)), got;
        bool backwards = offset < reader->window_at || offset + span > reader->size;
        uint64_t end =
            offset < reader->window_at ? SB_MIN(offset + size + TRAILER, reader->size) : reader->size;
        reader->window_at = backwards ? SB_MIN(offset, end - SB_MIN(end, span)) : offset;
        span = backwards ? end - reader->window_at : span;
        buffer_resize(&reader->window, 0);
        SB_TRY(
            os_read_at(reader->file, reader->window_at, buffer_reserve(&reader->window, span), span, &got));
        buffer_resize(&reader->window, got);
        if (offset + size > reader->window_at + got)
            return reader_damaged(reader, offset);
    }
    *bytes = reader->window.data + (offset - reader->window_at);
    return SB_OK;
}

sb_error reader_begin(record_reader *reader, os_file file, const char *name)
{
    os_status status;
    const uint8_t *header;
    *reader = (record_reader){.file = file, .name = name};
    SB_TRY(os_status_of(file, &status));
    reader->size = status.size;
    SB_TRY(reader_bytes(reader, 0, RECORDS_START, &header));
    uint32_t version = load_u32(header + sizeof magic);
    if (memcmp(header, magic, sizeof magic) != 0 || version == 0)
        return reader_damaged(reader, 0);
    if (version > RECORDS_VERSION)
        return error_new(SB_NEWER_FORMAT, "%s has format %u, and this release reads up to %d", name, version,
                         RECORDS_VERSION);
    return load_u32(header + RECORDS_START - LENGTH) ? reader_damaged(reader, RECORDS_START - LENGTH) : SB_OK;
}

static sb_digest hash_at(const uint8_t *bytes)
{
    sb_digest hash = {.size = SHA256_SIZE};
    memcpy(hash.bytes, bytes, SHA256_SIZE);
    return hash;
}

sb_error reader_hash_before(record_reader *reader, uint64_t start, sb_digest *hash)
{
    const uint8_t *bytes;
    SB_TRY(reader_bytes(reader, start - TRAILER, TRAILER, &bytes));
    *hash = hash_at(bytes);
    return SB_OK;
}

static SB_RESULT read_record(record_reader *reader, uint64_t start, size_t size, sb_record *record)
{
    const uint8_t *bytes;
    if (size > SB_FRAME_MAX || start < RECORDS_START)
        return reader_damaged(reader, start);
    SB_TRY(reader_bytes(reader, start - TRAILER, TRAILER + size + RECORD_OVERHEAD, &bytes));
    const uint8_t *payload = bytes + TRAILER + LENGTH;
    *record = (sb_record){start, start + size + RECORD_OVERHEAD, {payload, size}, hash_at(bytes), {{0}, 0}};
    record->hash = digest_pair(digest_bytes(&record->previous), record->payload);
    if (load_u32(payload - LENGTH) != size || load_u32(payload + size + SHA256_SIZE) != size ||
        memcmp(payload + size, record->hash.bytes, SHA256_SIZE) != 0)
        return reader_damaged(reader, start);
    return SB_OK;
}

sb_error reader_record_at(record_reader *reader, uint64_t start, sb_record *record)
{
    const uint8_t *length;
    SB_TRY(reader_bytes(reader, start, LENGTH, &length));
    return read_record(reader, start, load_u32(length), record);
}

sb_error reader_record_before(record_reader *reader, uint64_t end, sb_record *record)
{
    const uint8_t *length;
    SB_TRY(reader_bytes(reader, end - LENGTH, LENGTH, &length));
    uint64_t size = load_u32(length);
    if (size + RECORD_OVERHEAD > end)
        return reader_damaged(reader, end - LENGTH);
    return read_record(reader, end - size - RECORD_OVERHEAD, size, record);
}

sb_error reader_decode(const record_reader *reader, sb_arena *arena, const sb_record *record,
                       sb_schema_getter schema, void *body)
{
    return error_wrap(message_decode_into(arena, record->payload, schema, body), SB_DAMAGED,
                      "%s is damaged at byte %" PRIu64, reader->name, record->start);
}

sb_error reader_next(record_reader *reader, sb_arena *arena, uint64_t *offset, sb_schema_getter schema,
                     void *body)
{
    sb_record record;
    SB_TRY(reader_record_at(reader, *offset, &record));
    *offset = record.end;
    return reader_decode(reader, arena, &record, schema, body);
}

void reader_release(record_reader *reader)
{
    buffer_release(&reader->window);
}
