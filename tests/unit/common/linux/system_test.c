#include "common/os/system.h"

#include "tests/unit/support/fixture.h"

#include <string.h>

FIXTURE_SUITE(os_system);

static sb_error count_visits(void *visits, size_t first, size_t end)
{
    while (first < end)
        ((char *)visits)[first++]++;
    return SB_OK;
}

Test(os_system, parallel_work_visits_each_item_once)
{
    const size_t counts[] = {0, 1, 7, 8, 1001};
    const unsigned threads[] = {0, 1, 3, 1000};
    for (size_t i = 0; i < SB_COUNT(counts) * SB_COUNT(threads); i++) {
        size_t count = counts[i % SB_COUNT(counts)];
        char *visits = arena_alloc(&fixture_arena, count + 8);
        ASSERT_OK(os_parallel(threads[i / SB_COUNT(counts)], count, 7, count_visits, visits));
        cr_expect_str_eq(visits, fixture_repeat("\1", count));
    }
}

static sb_error fail_at_three(void *visits, size_t first, size_t end)
{
    return first == 3 ? error_new(SB_NO_SPACE, "three") : count_visits(visits, first, end);
}

Test(os_system, a_failure_stops_further_batches_and_is_returned)
{
    char visits[100] = {0};
    ASSERT_FAILS(SB_NO_SPACE, os_parallel(1, sizeof visits, 1, fail_at_three, visits));
    cr_expect_null(memchr(visits + 3, 1, sizeof visits - 3));
    ASSERT_FAILS(SB_NO_SPACE, os_parallel(8, sizeof visits, 1, fail_at_three, visits));
}

Test(os_system, the_boot_id_is_the_kernels)
{
    cr_expect_str_eq(arena_format(&fixture_arena, "%s\n", os_boot_id()),
                     fixture_read("/proc/sys/kernel/random/boot_id"));
}
