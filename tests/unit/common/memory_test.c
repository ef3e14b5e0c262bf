#include "common/base/memory.h"

#include "tests/unit/support/fixture.h"

#include <signal.h>
#include <string.h>
#include <sys/resource.h>

FIXTURE_SUITE(memory);

static bool is_filled(const uint8_t *bytes, size_t size, uint8_t value)
{
    return size == 0 || (bytes[0] == value && memcmp(bytes, bytes + 1, size - 1) == 0);
}

Test(memory, allocations_are_zeroed_aligned_and_apart)
{
    uint8_t *pieces[300];
    size_t sizes[SB_COUNT(pieces)];
    // The second round gets the first one's dirty blocks back from the heap.
    for (int round = 0; round < 2; round++) {
        SB_SCOPED_ARENA arena = {0};
        for (size_t i = 0; i < SB_COUNT(pieces); i++) {
            sizes[i] = fixture_random(i % 10 ? 100 : 40000);
            pieces[i] = arena_alloc(&arena, sizes[i]);
            cr_assert((uintptr_t)pieces[i] % 8 == 0 && is_filled(pieces[i], sizes[i], 0));
            memset(pieces[i], (uint8_t)(i | 1), sizes[i]);
        }
        for (size_t i = 0; i < SB_COUNT(pieces); i++)
            cr_assert(is_filled(pieces[i], sizes[i], (uint8_t)(i | 1)));
    }
}

Test(exhaustion, a_size_that_would_wrap_ends_the_process, .signal = SIGABRT)
{
    cr_assert_eq(setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0}), 0);
    arena_alloc(&fixture_arena, SIZE_MAX - 3);
}

Test(memory, a_released_arena_can_be_used_again)
{
    SB_SCOPED_ARENA arena = {0};
    arena_text(&arena, "first");
    arena_release(&arena);
    cr_assert_null(arena.blocks);
    cr_assert_str_eq(arena_text(&arena, "second"), "second");
}

Test(memory, copies_end_in_a_nul)
{
    cr_expect_str_eq((char *)arena_copy(&fixture_arena, "12345678-and-more", 8), "12345678");
    cr_expect_str_eq((char *)arena_copy(&fixture_arena, NULL, 0), "");
}

Test(memory, formatting_works_at_every_length)
{
    for (size_t size = 0; size < 600; size++) {
        SB_SCOPED_BUFFER buffer = {0};
        const char *text = fixture_repeat("x", size);
        buffer_add_text(&buffer, text);
        buffer_format(&buffer, "%s", text);
        cr_assert_eq(buffer.size, 2 * size);
        cr_assert_str_eq(buffer_text(&buffer), fixture_repeat("xx", size));
        cr_assert_str_eq(arena_format(&fixture_arena, "%s", text), text);
    }
}

Test(memory, a_list_keeps_its_order_as_it_grows)
{
    SB_LIST(size_t) list = {0};
    for (size_t i = 0; i < 10000; i++)
        SB_PUSH(&fixture_arena, &list, i);
    size_t in_order = 0;
    SB_EACH(item, list)
        in_order += *item == in_order;
    cr_assert_eq(in_order, 10000);
}

Test(memory, a_buffer_is_always_a_string)
{
    SB_SCOPED_BUFFER buffer = {0};
    cr_expect_str_eq(buffer_text(&buffer), "");
    memcpy(buffer_reserve(&buffer, 6), "abcdef", sizeof "abcdef");
    buffer_resize(&buffer, 3);
    cr_expect_str_eq(buffer_text(&buffer), "abc");
    buffer_add(&buffer, "\0d", 2);
    cr_expect(bytes_equal(buffer_bytes(&buffer), LITERAL_BYTES("abc\0d")));
    cr_expect_eq(buffer.data[buffer.size], 0);
}

Test(memory, bytes_compare_by_size_and_content)
{
    cr_expect(bytes_equal((sb_bytes){0}, bytes_of("")));
    cr_expect_not(bytes_equal(bytes_of("a"), LITERAL_BYTES("a\0")));
    cr_expect_not(bytes_equal(LITERAL_BYTES("\0a"), LITERAL_BYTES("\0b")));
}

Test(memory, lengths_are_big_endian)
{
    uint8_t bytes[4];
    store_u32(bytes, 0xf1020304);
    cr_expect_arr_eq(bytes, "\xf1\x02\x03\x04", 4);
    cr_expect_eq(load_u32(bytes), 0xf1020304);
}
