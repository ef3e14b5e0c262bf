#include "egress/hello.h"
#include "tests/unit/support/fixture.h"

#include <string.h>

static void add_number(sb_buffer *out, size_t width, size_t number)
{
    while (width--)
        buffer_add(out, &(uint8_t){(uint8_t)(number >> 8 * width)}, 1);
}

// With an extension for each name, in records of at most `piece` bytes.
static sb_buffer hello_of(const char *const *names, size_t piece)
{
    SB_SCOPED_BUFFER extensions = {0};
    SB_SCOPED_BUFFER message = {0};
    sb_buffer records = {0};
    for (; *names; names++) {
        add_number(&extensions, 4, strlen(*names) + 5);
        add_number(&extensions, 2, strlen(*names) + 3);
        add_number(&extensions, 3, strlen(*names));
        buffer_add_text(&extensions, *names);
    }
    uint8_t start[] = {3, 3, [34] = 0, 0, 2, 0x13, 1, 1, 0};
    add_number(&message, 4, 1 << 24 | (sizeof start + 2 + extensions.size));
    buffer_add(&message, start, sizeof start);
    add_number(&message, 2, extensions.size);
    buffer_add(&message, buffer_text(&extensions), extensions.size);
    for (size_t at = 0, size; (size = SB_MIN(piece, message.size - at)); at += size) {
        add_number(&records, 3, 0x160301);
        add_number(&records, 2, size);
        buffer_add(&records, message.data + at, size);
    }
    return records;
}

static hello_verdict judge(sb_bytes bytes)
{
    return hello_judge(bytes, &(net_endpoint){"example.test"}, &(net_endpoint){0});
}

Test(hello, the_name_is_found_however_the_hello_is_cut)
{
    const struct {
        const char *names[3];
        hello_verdict verdict;
    } cases[] = {{{"Example.Test"}, HELLO_AGREES},
                 {{"other.test"}, HELLO_DIFFERS},
                 {{NULL}, HELLO_DIFFERS},
                 {{"other.test", "example.test"}, HELLO_MALFORMED},
                 {{"example.test:1"}, HELLO_MALFORMED}};
    for (size_t i = 0; i < SB_COUNT(cases); i++)
        for (size_t piece = 1; piece < 200; piece *= 3) {
            SB_SCOPED_BUFFER hello = hello_of(cases[i].names, piece);
            for (size_t size = 0; size < hello.size; size++)
                cr_assert_eq(judge((sb_bytes){hello.data, size}), HELLO_INCOMPLETE);
            cr_assert_eq(judge(buffer_bytes(&hello)), cases[i].verdict, "case %zu", i);
        }
}

Test(hello, another_record_does_not_get_it_past)
{
    static const uint8_t endless[HELLO_MAX] = {22, 3, 1, 0xff, 0xff, 1};
    cr_expect_eq(judge((sb_bytes){(const uint8_t[]){21, 3, 1, 0, 2, 1, 90}, 7}), HELLO_MALFORMED);
    cr_expect_eq(judge((sb_bytes){(const uint8_t[]){22, 3, 1, 0, 0}, 5}), HELLO_MALFORMED);
    cr_expect_eq(judge((sb_bytes){endless, sizeof endless}), HELLO_MALFORMED);
    cr_expect_eq(judge(bytes_of("SSH-2.0")), HELLO_AGREES);
}
