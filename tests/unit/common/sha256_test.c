#include "common/base/sha256.h"

#include "tests/unit/support/fixture.h"

FIXTURE_SUITE(sha256);

enum { LONGEST = 100000 };

static const uint8_t *noise(void)
{
    if (!sha_blocks_supported())
        cr_skip_test("this processor has no SHA instructions");
    uint8_t *bytes = arena_alloc(&fixture_arena, LONGEST + SHA_BLOCK);
    for (size_t i = 0; i < LONGEST + SHA_BLOCK; i++)
        bytes[i] = (uint8_t)fixture_random(256);
    return bytes;
}

// The processor gets the bytes in three pieces, and mbedTLS gets them whole.
static bool agree(const uint8_t *bytes, size_t size, size_t first_cut, size_t second_cut)
{
    uint8_t ours[SHA256_SIZE], theirs[SHA256_SIZE];
    SCOPED_SHA256 processor = sha256_begin(true);
    SCOPED_SHA256 library = sha256_begin(false);
    sha256_add(&processor, (sb_bytes){bytes, first_cut});
    sha256_add(&processor, (sb_bytes){bytes + first_cut, second_cut - first_cut});
    sha256_add(&processor, (sb_bytes){bytes + second_cut, size - second_cut});
    sha256_end(&processor, ours);
    sha256_add(&library, (sb_bytes){bytes, size});
    sha256_end(&library, theirs);
    return bytes_equal((sb_bytes){ours, sizeof ours}, (sb_bytes){theirs, sizeof theirs});
}

Test(sha256, both_agree_on_every_length_and_split_of_five_blocks)
{
    const uint8_t *bytes = noise();
    for (size_t size = 0; size <= 5 * (size_t)SHA_BLOCK; size++)
        for (size_t cut = 0; cut <= size; cut++)
            if (!agree(bytes + cut % 16, size, cut, cut + fixture_random(size - cut + 1)))
                cr_assert_fail("%zu bytes, cut at %zu", size, cut);
}

Test(sha256, both_agree_on_long_inputs_at_any_alignment)
{
    const uint8_t *bytes = noise();
    for (size_t shift = 0; shift < SHA_BLOCK; shift++) {
        size_t size = fixture_random(LONGEST), cut = fixture_random(size + 1);
        cr_assert(agree(bytes + shift, size, fixture_random(cut + 1), cut), "%zu bytes", size);
    }
}

Test(sha256, the_processor_is_asked_only_after_much_has_been_hashed)
{
    cr_expect_not(sha256_prefers_processor(300));
    for (int i = 0; i < 100; i++)
        sha256_prefers_processor(300);
    cr_expect_eq(sha256_prefers_processor(0), sha_blocks_supported());
}
