#include "common/store/records.h"

#include "common/base/text.h"
#include "tests/unit/support/fixture.h"

#include <string.h>

FIXTURE_SUITE(records);

static sb_digest write_texts(const char *name, const sb_digest *seed, sb_texts texts)
{
    OS_SCOPED os_file file = OS_NONE;
    ASSERT_OK(os_create_file(fixture_dir, name, &file));
    SCOPED_WRITER writer = writer_begin(file, seed);
    SB_EACH(text, texts)
        ASSERT_OK(writer_add(&writer, SB_MESSAGE(&(sb_patch_piece){bytes_of(*text)})));
    ASSERT_OK(writer_drain(&writer));
    return writer.hash;
}

static sb_bytes three_records(void)
{
    write_texts("three", NULL, TEXTS_OF("one", "two", "six"));
    return fixture_read_bytes("three");
}

static SB_RESULT read_all(sb_bytes content, bool backwards)
{
    OS_SCOPED os_file file = OS_NONE;
    SCOPED_READER reader = {0};
    SB_TRY(os_open_or_create(fixture_dir, "copy", &file));
    SB_TRY(os_write_at(file, 0, content));
    SB_TRY(os_truncate(file, content.size));
    SB_TRY(reader_begin(&reader, file, "the copy"));
    sb_record record = {.start = reader.size, .end = RECORDS_START};
    while (backwards && record.start > RECORDS_START)
        SB_TRY(reader_record_before(&reader, record.start, &record));
    while (!backwards && record.end < reader.size)
        SB_TRY(reader_record_at(&reader, record.end, &record));
    return SB_OK;
}

Test(records, the_bytes_are_the_documented_ones)
{
    static const uint8_t zeros[SHA256_SIZE];
    sb_bytes payload = LITERAL_BYTES("\222\253patch_piece\200");
    sb_digest hash = digest_pair((sb_bytes){zeros, sizeof zeros}, payload);
    write_texts("file", NULL, TEXTS_OF(""));
    const char *expected =
        arena_format(&fixture_arena,
                     "%s00000001%s00000000"
                     "0000000e%s%s0000000e",
                     text_hex(&fixture_arena, bytes_of("YCodeSB\n")), fixture_repeat("00", SHA256_SIZE),
                     text_hex(&fixture_arena, payload), text_hex(&fixture_arena, digest_bytes(&hash)));
    cr_expect_str_eq(text_hex(&fixture_arena, fixture_read_bytes("file")), expected);
}

static void expect_text(record_reader *reader, const sb_record *record, const char *text)
{
    sb_patch_piece piece;
    ASSERT_OK(reader_decode(reader, &fixture_arena, record, patch_piece_schema, &piece));
    cr_assert(bytes_equal(piece.text, bytes_of(text)));
}

Test(records, records_of_any_size_are_read_forwards_backwards_and_at_random)
{
    enum { COUNT = 400 };
    sb_texts texts = {0};
    for (size_t i = 0; i < COUNT; i++)
        SB_PUSH(&fixture_arena, &texts,
                fixture_repeat(arena_format(&fixture_arena, "%zu", i), fixture_random(i % 40 ? 300 : 60000)));
    write_texts("file", NULL, texts);
    SCOPED_READER reader = {0};
    ASSERT_OK(reader_begin(&reader, fixture_open("file"), "file"));
    sb_record record = {.start = reader.size};
    uint64_t starts[COUNT];
    for (size_t i = COUNT; i-- > 0; starts[i] = record.start) {
        ASSERT_OK(reader_record_before(&reader, record.start, &record));
        expect_text(&reader, &record, texts.items[i]);
    }
    cr_assert_eq(record.start, RECORDS_START);
    for (size_t step = 0; step < 2 * COUNT; step++) {
        size_t i = step < COUNT ? step : fixture_random(COUNT);
        ASSERT_OK(reader_record_at(&reader, starts[i], &record));
        expect_text(&reader, &record, texts.items[i]);
        cr_assert_eq(record.end, i + 1 < COUNT ? starts[i + 1] : reader.size);
    }
}

Test(records, every_changed_byte_is_noticed_from_either_end)
{
    sb_bytes whole = three_records();
    for (size_t at = 0; at < whole.size; at++) {
        uint8_t *bytes = arena_copy(&fixture_arena, whole.data, whole.size);
        bytes[at] ^= 0x10;
        sb_code code = at >= 8 && at < 12 ? SB_NEWER_FORMAT : SB_DAMAGED;
        ASSERT_FAILS_SAYING(code, "the copy", read_all((sb_bytes){bytes, whole.size}, false));
        ASSERT_FAILS(code, read_all((sb_bytes){bytes, whole.size}, true));
    }
}

Test(records, a_cut_is_whole_only_between_records)
{
    sb_bytes whole = three_records();
    size_t each = (whole.size - RECORDS_START) / 3;
    for (size_t size = 0; size <= whole.size; size++) {
        bool between = size >= RECORDS_START && (size - RECORDS_START) % each == 0;
        for (int backwards = 0; backwards < 2; backwards++) {
            sb_error error = read_all((sb_bytes){whole.data, size}, backwards);
            cr_assert(between ? !error : error_is(error, SB_DAMAGED), "cut at %zu", size);
        }
    }
}

Test(records, a_removed_record_breaks_the_chain)
{
    sb_bytes whole = three_records();
    size_t each = (whole.size - RECORDS_START) / 3;
    uint8_t *bytes = arena_copy(&fixture_arena, whole.data, whole.size);
    memcpy(bytes + RECORDS_START + each, whole.data + RECORDS_START + 2 * each, each);
    ASSERT_FAILS(SB_DAMAGED, read_all((sb_bytes){bytes, whole.size - each}, false));
}

Test(records, a_seed_continues_another_files_chain)
{
    sb_digest whole = write_texts("whole", NULL, TEXTS_OF("a", "b"));
    sb_digest first = write_texts("first", NULL, TEXTS_OF("a"));
    sb_digest second = write_texts("second", &first, TEXTS_OF("b")), stored;
    cr_expect(bytes_equal(digest_bytes(&second), digest_bytes(&whole)));
    SCOPED_READER reader = {0};
    ASSERT_OK(reader_begin(&reader, fixture_open("second"), "second"));
    ASSERT_OK(reader_hash_before(&reader, RECORDS_START, &stored));
    cr_expect(bytes_equal(digest_bytes(&stored), digest_bytes(&first)));
}

Test(records, wild_offsets_and_wrong_messages_are_damage)
{
    uint64_t size = three_records().size, offset = RECORDS_START;
    const uint64_t wild[] = {0, 3, RECORDS_START - 4, RECORDS_START + 1, size + 1, UINT64_MAX};
    SCOPED_READER reader = {0};
    ASSERT_OK(reader_begin(&reader, fixture_open("three"), "three"));
    for (size_t i = 0; i < SB_COUNT(wild); i++) {
        ASSERT_FAILS(SB_DAMAGED, reader_record_at(&reader, wild[i], &(sb_record){0}));
        ASSERT_FAILS(SB_DAMAGED, reader_record_before(&reader, wild[i], &(sb_record){0}));
    }
    ASSERT_FAILS_SAYING(SB_DAMAGED, "at byte 48",
                        reader_next(&reader, &fixture_arena, &offset, undo_schema, &(sb_undo){0}));
}

Test(records, a_file_that_shrinks_under_the_reader_is_damage)
{
    OS_SCOPED os_file file = OS_NONE;
    SCOPED_READER reader = {0};
    write_texts("file", NULL, TEXTS_OF(fixture_repeat("x", 100000)));
    ASSERT_OK(os_open_or_create(fixture_dir, "file", &file));
    ASSERT_OK(reader_begin(&reader, file, "file"));
    ASSERT_OK(os_truncate(file, 50000));
    ASSERT_FAILS(SB_DAMAGED, reader_record_at(&reader, RECORDS_START, &(sb_record){0}));
}
