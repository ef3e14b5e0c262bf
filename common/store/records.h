// The one stored format: a versioned header, then messages that form a SHA-256 chain and can be read
// in either direction. docs/formats.md has the bytes.
#pragma once

#include "common/base/digest.h"
#include "common/wire/messages.h"

enum { RECORDS_VERSION = 1, RECORDS_START = 48, RECORD_OVERHEAD = 40 };

typedef struct {
    os_file file; // borrowed
    uint64_t offset;
    sb_digest hash;
    sb_buffer unwritten;
} record_writer;

#define SCOPED_WRITER __attribute__((cleanup(writer_release))) record_writer

// A new file's writer. The chain starts from `seed`, or from zeros.
record_writer writer_begin(os_file file, const sb_digest *seed);
SB_RESULT writer_add(record_writer *writer, sb_message message);
// Writes out what has gathered. It flushes nothing.
SB_RESULT writer_drain(record_writer *writer);
void writer_release(record_writer *writer);

typedef struct {
    os_file file; // borrowed
    const char *name;
    uint64_t size;
    uint64_t window_at;
    sb_buffer window;
} record_reader;

// One checked record. `payload` is good until the reader is used again.
typedef struct {
    uint64_t start;
    uint64_t end;
    sb_bytes payload;
    sb_digest previous;
    sb_digest hash;
} sb_record;

#define SCOPED_READER __attribute__((cleanup(reader_release))) record_reader

// All of these give SB_DAMAGED for bytes that are wrong. This one gives SB_NEWER_FORMAT too.
SB_RESULT reader_begin(record_reader *reader, os_file file, const char *name);
SB_RESULT reader_record_at(record_reader *reader, uint64_t start, sb_record *record);
SB_RESULT reader_record_before(record_reader *reader, uint64_t end, sb_record *record);
// The hash that a record starting here would build on.
SB_RESULT reader_hash_before(record_reader *reader, uint64_t start, sb_digest *hash);
SB_RESULT reader_bytes(record_reader *reader, uint64_t offset, size_t size, const uint8_t **bytes);
SB_RESULT reader_decode(const record_reader *reader, sb_arena *arena, const sb_record *record,
                        sb_schema_getter schema, void *body);
// Reads and decodes the record at `offset`, and moves that past it.
SB_RESULT reader_next(record_reader *reader, sb_arena *arena, uint64_t *offset, sb_schema_getter schema,
                      void *body);
SB_RESULT reader_damaged(const record_reader *reader, uint64_t offset) __attribute__((returns_nonnull));
void reader_release(record_reader *reader);
