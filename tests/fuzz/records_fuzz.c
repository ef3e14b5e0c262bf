// From either end, the reader gives every record before the damage and none that was not written.
#include "tests/fuzz/fuzz.h"
#include "tests/fuzz/stored.h"

static void require_written(const stored_file *file, const sb_record *record)
{
    bool written = file->raw;
    SB_EACH(original, file->records)
        written |= original->start == record->start && bytes_equal(original->payload, record->payload);
    REQUIRE(written && record->start < record->end && record->end <= file->content.size);
}

static size_t read_forwards(record_reader *reader, const stored_file *file)
{
    size_t count = 0;
    for (sb_record record = {.end = RECORDS_START}; record.end < reader->size; count++) {
        SB_SCOPED_ARENA arena = {0};
        sb_error error = reader_record_at(reader, record.end, &record);
        REQUIRE(!error_unless(error, SB_DAMAGED));
        if (error)
            break;
        require_written(file, &record);
        REQUIRE(!error_unless(
            reader_decode(reader, &arena, &record, transaction_schema, &(sb_transaction){0}), SB_DAMAGED));
    }
    return count;
}

static size_t read_backwards(record_reader *reader, const stored_file *file, uint64_t end)
{
    size_t count = 0;
    for (sb_record record = {.start = end}; record.start > RECORDS_START; count++) {
        sb_error error = reader_record_before(reader, record.start, &record);
        REQUIRE(!error_unless(error, SB_DAMAGED));
        if (error)
            break;
        REQUIRE(record.start < record.end && record.end <= end);
        if (end == reader->size && file->whole)
            require_written(file, &record);
    }
    return count;
}

static void check(const stored_file *file)
{
    OS_SCOPED os_file opened = OS_NONE;
    SCOPED_READER reader = {0};
    stored_put(stored_directory(), "records", file->content);
    REQUIRE(!os_open_or_create(stored_directory(), "records", &opened));
    sb_error error = reader_begin(&reader, opened, "the file");
    if (error) {
        REQUIRE((error->code == SB_DAMAGED || error->code == SB_NEWER_FORMAT) && !file->whole &&
                !file->intact);
        return;
    }
    size_t from_the_end = read_backwards(&reader, file, reader.size),
           from_the_start = read_forwards(&reader, file);
    REQUIRE(file->raw || from_the_start == file->intact);
    REQUIRE(!file->whole || from_the_end == file->records.count);
    if (file->intact)
        REQUIRE(read_backwards(&reader, file, file->records.items[file->intact - 1].end) == file->intact);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    SB_SCOPED_ARENA arena = {0};
    stored_file file = stored_from(&arena, (sb_bytes){data, size});
    check(&file);
    errors_release();
    return 0;
}
