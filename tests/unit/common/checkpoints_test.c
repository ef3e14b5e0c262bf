#include "common/store/checkpoints.h"
#include "tests/unit/support/fixture.h"

FIXTURE_SUITE(checkpoints);

enum { PATHS = 40, STEPS = 60 };

// Each path's mode, or 0 while the draft does not change it.
typedef struct {
    uint64_t modes[PATHS];
} expectation;

static sb_draft read_again(void)
{
    sb_draft draft = {"work", OS_NONE, fixture_dir};
    ASSERT_OK(draft_read(&fixture_arena, &draft, true));
    return draft;
}

static sb_draft create(void)
{
    ASSERT_OK(change_set_write(fixture_dir, &(sb_draft_header){.info.named = true}, (change_list){0}));
    return read_again();
}

static void add_random(sb_draft *draft, expectation *expected)
{
    change_list altered = {0};
    for (size_t i = 0, one_in = 1 + fixture_random(PATHS); i < PATHS; i++) {
        if (fixture_random(one_in))
            continue;
        expected->modes[i] = fixture_random(3) ? 1 + fixture_random(0777) : 0;
        SB_PUSH(&fixture_arena, &altered,
                (sb_change){arena_format(&fixture_arena, "%02zu", i),
                            {.target = ""},
                            {OS_DIRECTORY, expected->modes[i], .target = ""},
                            .leaves = !expected->modes[i]});
    }
    ASSERT_OK(
        checkpoint_add(&fixture_arena, draft, checkpoint_next(&fixture_arena, draft, CAUSE_RUN), altered));
}

static void expect_changes(change_list changes, const expectation *expected)
{
    size_t count = 0;
    for (size_t i = 0; i < PATHS; i++) {
        const sb_change *change = change_find(changes, arena_format(&fixture_arena, "%02zu", i));
        cr_assert_eq(change ? change->after.mode : 0, expected->modes[i]);
        count += change != NULL;
    }
    cr_assert_eq(changes.count, count);
}

Test(checkpoints, the_writer_a_follower_and_a_new_reader_agree)
{
    expectation expected[STEPS + 1] = {0};
    sb_draft writer = create(), follower = read_again();
    for (size_t step = 1; step <= STEPS; step++) {
        expected[step] = expected[step - 1];
        add_random(&writer, &expected[step]);
        expect_changes(writer.changes, &expected[step]);
        cr_assert_eq(writer.header.info.changes, writer.changes.count);
        if (fixture_random(3))
            continue;
        ASSERT_OK(checkpoints_catch_up(&fixture_arena, &follower));
        expect_changes(follower.changes, &expected[step]);
    }
    sb_draft reader = read_again();
    expect_changes(reader.changes, &expected[STEPS]);
    for (size_t step = 0; step <= STEPS; step++)
        expect_changes(checkpoint_changes(&fixture_arena, &reader, step), &expected[step]);
}

Test(checkpoints, a_log_that_is_cut_anywhere_in_its_last_checkpoint_has_the_one_before)
{
    expectation before = {0};
    sb_draft writer = create();
    add_random(&writer, &before);
    uint64_t end = writer.log_end;
    expectation after = before;
    add_random(&writer, &after);
    sb_bytes whole = fixture_read_bytes(CHANGE_SET_NAME);
    for (size_t size = end; size < whole.size; size += 7) {
        fixture_write_bytes(CHANGE_SET_NAME, (sb_bytes){whole.data, size});
        sb_draft reader = read_again();
        cr_assert_eq(reader.header.info.checkpoint, 1);
        expect_changes(reader.changes, &before);
    }
    ASSERT_FAILS(SB_STALE_APPROVAL, checkpoints_catch_up(&fixture_arena, &writer));
}

Test(checkpoints, damage_before_a_whole_checkpoint_is_no_torn_tail)
{
    expectation expected = {0};
    sb_draft writer = create();
    uint64_t start = writer.log_end;
    while (!writer.header.durable)
        add_random(&writer, &expected);
    sb_bytes whole = fixture_read_bytes(CHANGE_SET_NAME);
    uint8_t *damaged = arena_copy(&fixture_arena, whole.data, whole.size);
    damaged[start + 8] ^= 1;
    fixture_write_bytes(CHANGE_SET_NAME, (sb_bytes){damaged, whole.size});
    ASSERT_FAILS(SB_DAMAGED, draft_read(&fixture_arena, &(sb_draft){"work", OS_NONE, fixture_dir}, true));
}
