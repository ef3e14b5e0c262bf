#include "common/base/text.h"

#include "tests/unit/support/fixture.h"

FIXTURE_SUITE(text);

#define ESCAPES(text, shown) cr_expect_str_eq(text_escaped(&fixture_arena, text), shown)

Test(text, utf8_is_checked_strictly)
{
    const char *valid[] = {"", "a", "\xc2\x80", "\xe0\xa0\x80", "\xed\x9f\xbf", "\xf4\x8f\xbf\xbf"};
    const char *invalid[] = {"\x80",
                             "\xc0\xaf",
                             "\xc3",
                             "\xc3(",
                             "\xe0\x9f\xbf",
                             "\xed\xa0\x80",
                             "\xf0\x8f\xbf\xbf",
                             "\xf4\x90\x80\x80",
                             "\xf8\x88\x80\x80\x80",
                             "a\xe2\x82"};
    for (size_t i = 0; i < SB_COUNT(valid); i++)
        cr_expect(text_is_utf8(bytes_of(valid[i])), "valid[%zu]", i);
    for (size_t i = 0; i < SB_COUNT(invalid); i++)
        cr_expect_not(text_is_utf8(bytes_of(invalid[i])), "invalid[%zu]", i);
}

Test(text, what_could_deceive_a_reader_is_spelled_out)
{
    ESCAPES("\x1b[2J", "\\x1b[2J");
    ESCAPES("a\nb\r\x7f", "a\\nb\\x0d\\x7f");
    ESCAPES("\xc2\x9b", "\\u{9b}");
    ESCAPES("\xe2\x80\xaegpj\xe2\x80\xac", "\\u{202e}gpj\\u{202c}");
    ESCAPES("\xf3\xa0\x81\x81", "\\u{e0041}");
    ESCAPES("\xff\xc3", "\\xff\\xc3");
    ESCAPES("naïve 日本語", "naïve 日本語");
}

Test(text, listed_controls_pass_but_never_a_nul)
{
    SB_SCOPED_BUFFER out = {0};
    text_escape(&out, LITERAL_BYTES("\t\n\r\0"), "\t\n");
    cr_expect_str_eq(buffer_text(&out), "\t\n\\x0d\\x00");
}

Test(text, any_bytes_become_utf8_and_escaping_them_again_changes_nothing)
{
    for (int round = 0; round < 1000; round++) {
        uint8_t noise[24];
        for (size_t i = 0; i < sizeof noise; i++)
            noise[i] = (uint8_t)fixture_random(256);
        SB_SCOPED_BUFFER escaped = {0};
        SB_SCOPED_BUFFER repaired = {0};
        text_escape(&escaped, (sb_bytes){noise, sizeof noise}, "");
        text_repair(&repaired, (sb_bytes){noise, sizeof noise});
        cr_assert(text_is_utf8(buffer_bytes(&escaped)) && text_is_utf8(buffer_bytes(&repaired)));
        ESCAPES(buffer_text(&escaped), buffer_text(&escaped));
    }
}

Test(text, repair_replaces_only_bad_bytes)
{
    SB_SCOPED_BUFFER out = {0};
    text_repair(&out, bytes_of("é\xe9\n"));
    cr_expect_str_eq(buffer_text(&out), "é\xef\xbf\xbd\n");
}

Test(text, a_search_passes_nuls_and_stops_at_the_end)
{
    cr_expect(text_contains(LITERAL_BYTES("a\0aab"), "ab"));
    cr_expect_not(text_contains((sb_bytes){(const uint8_t *)"abc", 2}, "bc"));
    cr_expect_not(text_contains((sb_bytes){0}, "a"));
}

Test(text, binary_means_a_nul_in_the_first_8000_bytes)
{
    cr_expect(text_is_binary((sb_bytes){(const uint8_t *)fixture_repeat("x", 7999), 8000}));
    cr_expect_not(text_is_binary((sb_bytes){(const uint8_t *)fixture_repeat("x", 8000), 8001}));
    cr_expect_not(text_is_binary((sb_bytes){0}));
}

Test(text, only_a_whole_bom_is_dropped)
{
    cr_expect(bytes_equal(text_without_bom(bytes_of("\xef\xbb\xbf{}")), bytes_of("{}")));
    cr_expect_eq(text_without_bom(bytes_of("\xef\xbb")).size, 2);
}

Test(text, hex_has_two_digits_a_byte)
{
    cr_expect_str_eq(text_hex(&fixture_arena, LITERAL_BYTES("\0\x0f\xa5")), "000fa5");
}
