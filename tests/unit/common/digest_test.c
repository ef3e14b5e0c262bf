#include "common/base/digest.h"

#include "common/base/text.h"
#include "tests/unit/support/fixture.h"

#include <fnmatch.h>
#include <string.h>

FIXTURE_SUITE(digest);

static const char *hex(sb_digest digest)
{
    return text_hex(&fixture_arena, digest_bytes(&digest));
}

// The expected values are the examples of FIPS 180.
Test(digest, a_pair_is_the_sha256_of_both)
{
    cr_expect_str_eq(hex(digest_pair(bytes_of("a"), bytes_of("bc"))),
                     "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad");
    cr_expect_str_eq(digest_name(&fixture_arena, bytes_of("abc")), "ba7816bf8f01cfea414140de");
}

Test(digest, a_file_is_read_to_its_end)
{
    sb_digest digest;
    fixture_write("a", fixture_repeat("a", 1000000));
    ASSERT_OK(digest_sha256_file(fixture_open("a"), &digest));
    cr_expect_str_eq(hex(digest), "cdc76e5c9914fb9281a1c7e284d73e67f1809a48a497200e046d39ccc7112cd0");
}

Test(digest, sizes_around_a_piece_lose_no_byte)
{
    const size_t sizes[] = {0, 1, 32767, 32768, 32769, 65536};
    for (size_t i = 0; i < SB_COUNT(sizes); i++) {
        const char *content = fixture_repeat("z", sizes[i]);
        sb_digest digest;
        fixture_write("file", content);
        ASSERT_OK(digest_file(fixture_open("file"), sizes[i], &digest));
        cr_expect_str_eq(hex(digest), hex(digest_pair(bytes_of(content), bytes_of(""))));
    }
}

Test(digest, a_large_file_gets_a_checksum_that_sees_its_last_byte)
{
    OS_SCOPED os_file file = OS_NONE;
    sb_digest before, after, at_the_limit;
    ASSERT_OK(os_create_file(fixture_dir, "large", &file));
    ASSERT_OK(digest_file(file, DIGEST_SHA256_MAX, &at_the_limit));
    ASSERT_OK(os_write_at(file, DIGEST_SHA256_MAX, bytes_of("a")));
    ASSERT_OK(digest_file(file, DIGEST_SHA256_MAX + 1, &before));
    ASSERT_OK(os_write_at(file, DIGEST_SHA256_MAX, bytes_of("b")));
    ASSERT_OK(digest_file(file, DIGEST_SHA256_MAX + 1, &after));
    cr_expect_eq(at_the_limit.size, SHA256_SIZE);
    cr_expect_eq(before.size, 16);
    cr_expect_str_neq(hex(before), hex(after));
}

Test(digest, new_ids_differ_and_have_their_forms)
{
    const char *id = id_new(&fixture_arena);
    cr_expect(id_is_valid(id) && strlen(id) == 12);
    cr_expect_str_neq(id, id_new(&fixture_arena));
    for (int i = 0; i < 50; i++)
        cr_expect_eq(fnmatch("*-*-4*-[89ab]*-????????????", id_new_uuid(&fixture_arena), 0), 0);
}

Test(digest, an_id_cannot_be_a_path)
{
    const char *invalid[] = {"", ".", "..", "a/b", "ABC", "abc ", fixture_repeat("a", 65)};
    for (size_t i = 0; i < SB_COUNT(invalid); i++)
        cr_expect_not(id_is_valid(invalid[i]), "%s", invalid[i]);
    cr_expect(id_is_valid(fixture_repeat("a", 64)));
}
