#include "fswriter/plan.h"

#include "tests/unit/support/fixture.h"

#include <unistd.h>

FIXTURE_SUITE(plan);

static operation_list operations;

static SB_RESULT read_back(void)
{
    return plan_read(&fixture_arena, fixture_dir, PLAN_NAME, &operations);
}

static SB_RESULT round_trip(const sb_operation *first, size_t count, size_t stride)
{
    ASSERT_OK(plan_write(fixture_dir, &(sb_transaction){.info.id = "01", .pass = 1}, first, count, stride));
    return read_back();
}

static SB_RESULT round_trip_one(sb_operation op)
{
    return round_trip(&op, 1, sizeof op);
}

Test(plan, operations_come_back_as_they_were)
{
    struct {
        sb_operation op;
        char other[24];
    } spaced[] = {
        {{"a\xff",
          7,
          {OS_FILE, 0640, 3, 2, UINT64_MAX, -1, -2, 3, "", LITERAL_BYTES("\0digest")},
          .copied = true}},
        {{"b/c", UINT32_MAX, .to = {OS_SYMLINK, .target = "../a"}, .ignored = true}},
    };
    ASSERT_OK(round_trip(&spaced[0].op, SB_COUNT(spaced), sizeof spaced[0]));
    cr_assert_eq(operations.count, SB_COUNT(spaced));
    for (size_t i = 0; i < SB_COUNT(spaced); i++) {
        SB_SCOPED_BUFFER sent = {0}, got = {0};
        message_encode(&sent, SB_MESSAGE(&spaced[i].op));
        message_encode(&got, SB_MESSAGE(&operations.items[i]));
        cr_expect(bytes_equal(buffer_bytes(&sent), buffer_bytes(&got)));
    }
    cr_expect_str_eq(undo_copy_of(&operations.items[0]).text, "7.copy");
    cr_expect_str_eq(undo_copy_of(&operations.items[1]).text, "4294967295");
}

Test(plan, an_operation_that_no_pass_could_have_is_damage)
{
    const char *paths[] = {"", "../a", "/a", "a//b", ".ycode-sandbox-a"};
    for (size_t i = 0; i < SB_COUNT(paths); i++)
        ASSERT_FAILS(SB_DAMAGED, round_trip_one((sb_operation){paths[i], .to.kind = OS_FILE}));
    ASSERT_FAILS(SB_DAMAGED, round_trip_one((sb_operation){"a"}));
    ASSERT_FAILS(SB_DAMAGED, round_trip_one((sb_operation){"a", .to.kind = OS_SPECIAL}));
    ASSERT_OK(round_trip_one((sb_operation){"", .from.kind = OS_DIRECTORY, .passing = true}));
}

Test(plan, every_cut_is_damage)
{
    sb_operation two[] = {{"a", .to.kind = OS_FILE}, {"b", .to.kind = OS_FILE}};
    ASSERT_FAILS(SB_NOT_FOUND, read_back());
    ASSERT_OK(round_trip(two, SB_COUNT(two), sizeof two[0]));
    for (off_t size = (off_t)fixture_status(PLAN_NAME).size; size-- > 0;) {
        cr_assert_eq(truncate(PLAN_NAME, size), 0);
        ASSERT_FAILS(SB_DAMAGED, read_back());
    }
}
