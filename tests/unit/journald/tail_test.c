#include "journald/log.h"
#include "tests/unit/support/fixture.h"

#include <string.h>
#include <unistd.h>

FIXTURE_SUITE(tail);

enum { RECORDS = 3, SECTOR = 512 };

static size_t ends[RECORDS + 1] = {RECORDS_START};

static void append(const char *text)
{
    SCOPED_LOG log = NO_LOG;
    ASSERT_OK(log_open(&fixture_arena, fixture_dir, "log", true, &log));
    ASSERT_OK(log_append(&log, SB_MESSAGE(&(sb_failed_path){text}), false));
}

// The last record lies in three sectors.
static sb_bytes whole_log(void)
{
    const size_t sizes[RECORDS] = {20, 70, 900};
    for (size_t i = 0; i < RECORDS; i++) {
        append(fixture_repeat("x", sizes[i]));
        ends[i + 1] = fixture_status("log").size;
    }
    return fixture_read_bytes("log");
}

static SB_RESULT find_end(sb_bytes content, uint64_t *end)
{
    SCOPED_LOG log = NO_LOG;
    unlink("log");
    fixture_write_bytes("log", content);
    SB_TRY(log_open(&fixture_arena, fixture_dir, "log", false, &log));
    *end = log.end;
    return SB_OK;
}

static void expect_end(sb_bytes content, uint64_t expected)
{
    uint64_t end = UINT64_MAX;
    ASSERT_OK(find_end(content, &end));
    if (end != expected)
        cr_assert_fail("%zu bytes end at %zu, not %zu", content.size, (size_t)end, (size_t)expected);
}

static size_t last_end_within(size_t size)
{
    size_t end = 0;
    for (size_t i = 0; i <= RECORDS && ends[i] <= size; i++)
        end = ends[i];
    return end;
}

// Reads every record.
static SB_RESULT count_records(size_t *count)
{
    SB_SCOPED_ARENA arena = {0};
    SCOPED_LOG log = NO_LOG;
    sb_failed_path record;
    *count = 0;
    SB_TRY(log_open(&arena, fixture_dir, "log", false, &log));
    for (uint64_t offset = log.end; offset > RECORDS_START; ++*count)
        SB_TRY(log_previous(&log, &arena, &offset, failed_path_schema, &record));
    return SB_OK;
}

Test(tail, every_cut_loses_only_the_record_that_it_falls_in)
{
    sb_bytes whole = whole_log();
    for (size_t cut = 0; cut <= whole.size; cut++)
        expect_end((sb_bytes){whole.data, cut}, last_end_within(cut));
}

Test(tail, the_next_record_takes_the_place_of_a_torn_one)
{
    sb_bytes whole = whole_log();
    const size_t cuts[] = {0, RECORDS_START - 1, ends[1] + 1, whole.size - 1}, survivors[] = {0, 0, 1, 2};
    for (size_t i = 0, count; i < SB_COUNT(cuts); i++) {
        fixture_write_bytes("log", (sb_bytes){whole.data, cuts[i]});
        append(fixture_repeat("x", 20));
        ASSERT_OK(count_records(&count));
        cr_expect_eq(count, survivors[i] + 1);
        cr_expect_eq(fixture_status("log").size, ends[survivors[i]] + ends[1] - ends[0]);
    }
}

Test(tail, any_unwritten_sectors_make_the_last_record_torn)
{
    sb_bytes whole = whole_log();
    for (unsigned lost = 1; lost < 8; lost++) {
        uint8_t *bytes = arena_copy(&fixture_arena, whole.data, whole.size);
        for (size_t at = ends[RECORDS - 1]; at < whole.size; at++)
            bytes[at] = lost >> at / SECTOR & 1 ? 0 : bytes[at];
        expect_end((sb_bytes){bytes, whole.size}, ends[RECORDS - 1]);
    }
}

Test(tail, no_flipped_bit_passes_for_a_torn_write)
{
    sb_bytes whole = whole_log();
    uint8_t *bytes = arena_copy(&fixture_arena, whole.data, whole.size);
    for (size_t at = 0, count; at < whole.size; at++) {
        bytes[at] ^= 1 << fixture_random(8);
        unlink("log");
        fixture_write_bytes("log", (sb_bytes){bytes, whole.size});
        bool is_newer = at >= 8 && at < 12 && load_u32(bytes + 8) > RECORDS_VERSION;
        ASSERT_FAILS(is_newer ? SB_NEWER_FORMAT : SB_DAMAGED, count_records(&count));
        bytes[at] = whole.data[at];
    }
}

Test(tail, a_torn_tail_excuses_no_damage_before_it)
{
    sb_bytes whole = whole_log();
    uint8_t *bytes = arena_copy(&fixture_arena, whole.data, whole.size);
    uint64_t end;
    for (size_t at = RECORDS_START; at < ends[1]; at++) {
        bytes[at] ^= 1 << fixture_random(8);
        ASSERT_FAILS(SB_DAMAGED, find_end((sb_bytes){bytes, whole.size - 1}, &end));
        bytes[at] = whole.data[at];
    }
}

Test(tail, more_zeros_than_one_write_could_leave_are_damage)
{
    sb_bytes whole = whole_log();
    uint8_t *bytes = memcpy(arena_alloc(&fixture_arena, SB_MIB), whole.data, whole.size);
    uint64_t end;
    expect_end((sb_bytes){bytes, 4096}, whole.size);
    ASSERT_FAILS(SB_DAMAGED, find_end((sb_bytes){bytes, SB_MIB}, &end));
}
