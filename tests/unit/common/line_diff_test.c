#include "common/diff/line_diff.h"

#include <criterion/criterion.h>
#include <string.h>
#include <xxhash.h>

static sb_arena arena;

static void release(void)
{
    arena_release(&arena);
}

TestSuite(line_diff, .fini = release, .timeout = 60);

static uint64_t seed = 1;

static uint32_t below(uint32_t limit)
{
    seed = seed * 6364136223846793005U + 1442695040888963407U;
    return (uint32_t)(seed >> 33) % limit;
}

static line_list lines_of(const char *text)
{
    line_list lines;
    cr_assert(lines_split(&arena, bytes_of(text), &lines));
    return lines;
}

static line_list numbered(const uint32_t *numbers, uint32_t count)
{
    SB_SCOPED_BUFFER text = {0};
    for (uint32_t i = 0; i < count; i++)
        buffer_format(&text, "%u\n", numbers[i]);
    return lines_of(arena_text(&arena, buffer_text(&text)));
}

static line_list random_lines(uint32_t count, uint32_t kinds)
{
    uint32_t *numbers = SB_NEW(&arena, uint32_t, count);
    for (uint32_t i = 0; i < count; i++)
        numbers[i] = below(kinds);
    return numbered(numbers, count);
}

static bool same_text(line_list a, line_range in_a, line_list b, line_range in_b)
{
    return in_a.start <= in_a.end && in_b.start <= in_b.end &&
           bytes_equal((sb_bytes){a.text + a.starts[in_a.start], a.starts[in_a.end] - a.starts[in_a.start]},
                       (sb_bytes){b.text + b.starts[in_b.start], b.starts[in_b.end] - b.starts[in_b.start]});
}

// Checks the changes, and returns how many lines they cover.
static uint32_t checked_cost(line_list before, line_list after)
{
    line_changes changes = line_diff(&arena, before, after);
    uint32_t old = 0, new = 0, cost = 0;
    bool sound = true;
    SB_EACH(change, changes) {
        uint32_t size = change->before.end - change->before.start + change->after.end - change->after.start;
        sound &= size > 0 && (change == changes.items || change->before.start > old);
        sound &= same_text(before, (line_range){old, change->before.start}, after,
                           (line_range){new, change->after.start});
        old = change->before.end;
        new = change->after.end;
        cost += size;
    }
    cr_assert(sound &&
              same_text(before, (line_range){old, before.count}, after, (line_range){new, after.count}));
    return cost;
}

static uint32_t least_cost(line_list a, line_list b)
{
    uint32_t *longest = SB_NEW(&arena, uint32_t, b.count + 1);
    for (uint32_t i = 0; i < a.count; i++) {
        for (uint32_t j = 0, diagonal = 0; j < b.count; j++) {
            uint32_t above = longest[j + 1];
            longest[j + 1] =
                bytes_equal(lines_at(a, i), lines_at(b, j)) ? diagonal + 1 : SB_MAX(above, longest[j]);
            diagonal = above;
        }
    }
    return a.count + b.count - 2 * longest[b.count];
}

Test(line_diff, small_diffs_are_minimal)
{
    for (int round = 0; round < 3000; round++) {
        uint32_t kinds = 1 + below(12);
        line_list before = random_lines(below(40), kinds), after = random_lines(below(40), kinds);
        cr_assert_eq(checked_cost(before, after), least_cost(before, after), "round %d", round);
    }
    line_list before = random_lines(1000, 200), after = random_lines(1000, 200);
    cr_assert_eq(checked_cost(before, after), least_cost(before, after));
}

Test(line_diff, costly_diffs_are_still_right)
{
    for (int round = 0; round < 20; round++) {
        uint32_t kinds = 2U << below(13);
        checked_cost(random_lines(below(8000) >> below(2) * 6, kinds), random_lines(below(8000), kinds));
    }
    checked_cost(random_lines(100000, 50), random_lines(100000, 50));
}

Test(line_diff, shuffled_lines_finish)
{
    enum { COUNT = 200000 };
    uint32_t *numbers = SB_NEW(&arena, uint32_t, COUNT);
    for (uint32_t i = 0; i < COUNT; i++)
        numbers[i] = i;
    line_list before = numbered(numbers, COUNT);
    for (uint32_t i = 0; i < COUNT; i++) {
        uint32_t other = below(i + 1);
        numbers[i] = numbers[other];
        numbers[other] = i;
    }
    checked_cost(before, numbered(numbers, COUNT));
}

Test(line_diff, a_long_move_costs_only_its_own_lines)
{
    enum { COUNT = 50000, MOVED = 5000 };
    uint32_t *numbers = SB_NEW(&arena, uint32_t, COUNT + MOVED);
    for (uint32_t i = 0; i < COUNT + MOVED; i++)
        numbers[i] = i % 4 ? i % COUNT : 0;
    cr_assert_eq(checked_cost(numbered(numbers, COUNT), numbered(numbers + MOVED, COUNT)), 2 * MOVED);
}

Test(line_diff, colliding_lines_are_given_up_on)
{
    enum { COUNT = 400 };
    uint32_t numbers[COUNT];
    for (uint32_t count = 0, number = 0; count < COUNT; number++) {
        const char *line = arena_format(&arena, "%u\n", number);
        if (XXH3_64bits(line, strlen(line)) % 1024 == 0)
            numbers[count++] = number;
    }
    cr_assert_gt(checked_cost(numbered(numbers, COUNT), numbered(numbers + 300, 50)), COUNT - 50);
}

static void expect_insertion(const char *before, const char *after, uint32_t start, uint32_t end)
{
    line_changes changes = line_diff(&arena, lines_of(before), lines_of(after));
    cr_assert_eq(changes.count, 1);
    cr_expect_eq(changes.items->after.start, start);
    cr_expect_eq(changes.items->after.end, end);
}

Test(line_diff, insertions_follow_blocks)
{
    expect_insertion("x\n\n/*\n b\n */\n", "x\n\n/*\n a\n */\n\n/*\n b\n */\n", 2, 6);
    expect_insertion("[\n {\n  b\n },\n]\n", "[\n {\n  a\n },\n {\n  b\n },\n]\n", 1, 4);
}

Test(line_diff, a_last_line_differs_without_its_newline)
{
    cr_assert_eq(checked_cost(lines_of("a\nb"), lines_of("a\nb\n")), 2);
}
