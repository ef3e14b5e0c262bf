#include "common/wire/messages.h"

#include "common/base/text.h"
#include "tests/unit/support/fixture.h"

#include <stdlib.h>
#include <string.h>

FIXTURE_SUITE(schema);

#define INNER(F) F(TEXT, t, 4)
#define SAMPLE(F)   \
    F(BOOL, b, )    \
    F(UINT, u, 200) \
    F(INT, i, ) F(ENUM, e, op_names) F(TEXT, t, 4) F(BYTES, y, 4) F(TEXTS, l, 4) F(STRUCT, s, inner)

SB_DECLARE_MESSAGE(inner, INNER)
SB_DEFINE_MESSAGE(inner, INNER)
SB_DECLARE_MESSAGE(sample, SAMPLE)
SB_DEFINE_MESSAGE(sample, SAMPLE)

#define GETTER(name, FIELDS) name##_schema,
static const sb_schema_getter every_schema[] = {SB_MESSAGES(GETTER) NULL};

// Octal escapes, since a hex one would swallow the letter after it. \201 is a map of one, \241 a
// string of one.
#define SAMPLE_WITH(fields) LITERAL_BYTES("\222\246sample" fields)
#define REFUSED(words, fields) ASSERT_FAILS_SAYING(SB_BAD_FRAME, words, decode(SAMPLE_WITH(fields)))
#define EVERY_FIELD                                                                                         \
    "\210\241b\303\241u\314\310\241i\377\241e\246delete\241t\244four\241y\304\002\000\377\241l\222\240\304" \
    "\001\377\241s\201\241t\241x"

static sb_sample decoded;

static SB_RESULT decode(sb_bytes encoded)
{
    return message_decode_into(&fixture_arena, encoded, sample_schema, &decoded);
}

static sb_bytes encode(sb_message message)
{
    SB_SCOPED_BUFFER out = {0};
    message_encode(&out, message);
    return (sb_bytes){arena_copy(&fixture_arena, out.data, out.size), out.size};
}

Test(schema, every_type_has_its_documented_bytes)
{
    sb_sample sample = {true, 200, -1, OP_DELETE, "four", LITERAL_BYTES("\0\xff"), TEXTS_OF("", "\xff"),
                        {"x"}};
    cr_expect(bytes_equal(encode((sb_message){sample_schema(), &sample}), SAMPLE_WITH(EVERY_FIELD)));
    ASSERT_OK(decode(SAMPLE_WITH(EVERY_FIELD)));
    cr_expect(decoded.b && decoded.u == 200 && decoded.i == -1 && decoded.e == OP_DELETE);
    cr_expect(text_equal(decoded.t, "four") && text_equal(decoded.s.t, "x") &&
              bytes_equal(decoded.y, sample.y));
    cr_assert_eq(decoded.l.count, 2);
    cr_expect_str_eq(decoded.l.items[1], "\xff");
    cr_expect_null(decoded.l.items[2]);
}

Test(schema, empty_fields_are_left_out_and_come_back_empty)
{
    cr_expect(bytes_equal(encode((sb_message){sample_schema(), &(sb_sample){.t = ""}}), SAMPLE_WITH("\200")));
    ASSERT_OK(decode(SAMPLE_WITH(EVERY_FIELD)));
    ASSERT_OK(decode(SAMPLE_WITH("\200")));
    cr_expect(!decoded.b && !decoded.u && !decoded.i && !decoded.e && !decoded.y.size && !decoded.l.count);
    cr_expect_str_empty(decoded.t);
    cr_expect_str_empty(decoded.s.t);
}

Test(schema, fields_may_come_in_any_order_and_any_width)
{
    ASSERT_OK(decode(SAMPLE_WITH("\336\0\2\241t\333\0\0\0\1x\241u\317\0\0\0\0\0\0\0\7")));
    cr_expect(decoded.u == 7 && text_equal(decoded.t, "x"));
}

Test(schema, unknown_and_repeated_fields_are_refused)
{
    REFUSED("field \"z\"", "\201\241z\001");
    REFUSED("field \"z\"", "\201\241s\201\241z\001");
    REFUSED("field \"u\"", "\203\241u\001\241b\303\241u\001");
    REFUSED("field \"s\"", "\202\241s\200\241s\200");
    REFUSED("not a string", "\201\001\001");
}

Test(schema, values_past_their_bounds_are_refused)
{
    REFUSED("sample.u", "\201\241u\314\311");
    REFUSED("sample.u", "\201\241u\377");
    REFUSED("sample.i", "\201\241i\317\200\0\0\0\0\0\0\0");
    REFUSED("sample.e", "\201\241e\244move");
    REFUSED("sample.t", "\201\241t\245fives");
    REFUSED("sample.t", "\201\241t\243a\0b");
    REFUSED("sample.y", "\201\241y\304\005fives");
    REFUSED("sample.l", "\201\241l\222\241a\245fives");
    REFUSED("inner.t", "\201\241s\201\241t\245fives");
}

Test(schema, wrong_types_are_refused)
{
    REFUSED("sample.b", "\201\241b\001");
    REFUSED("sample.u", "\201\241u\241x");
    REFUSED("sample.i", "\201\241i\303");
    REFUSED("sample.e", "\201\241e\001");
    REFUSED("sample.t", "\201\241t\300");
    REFUSED("sample.l", "\201\241l\241x");
    REFUSED("not a map", "\201\241s\220");
    REFUSED("not a map", "\220");
    REFUSED("", "\201\241u\312\0\0\0\0");
    REFUSED("", "\201\241y\324\001x");
}

Test(schema, only_allowed_messages_are_accepted)
{
    sb_message message;
    sb_bytes undo = encode(SB_MESSAGE(&(sb_undo){"ab"}));
    ASSERT_FAILS_SAYING(SB_BAD_FRAME, "message \"undo\"",
                        message_decode(&fixture_arena, undo, SB_ALLOWED(redo_schema), &message));
    ASSERT_OK(message_decode(&fixture_arena, undo, SB_ALLOWED(redo_schema, undo_schema), &message));
    cr_expect_null(SB_AS(redo, message));
    cr_expect_str_eq(SB_AS(undo, message)->transaction, "ab");
}

Test(schema, a_message_is_exactly_its_bytes)
{
    sb_bytes whole = SAMPLE_WITH(EVERY_FIELD);
    for (size_t size = 0; size < whole.size; size++)
        ASSERT_FAILS(SB_BAD_FRAME, decode((sb_bytes){whole.data, size}));
    REFUSED("", "\200\300");
    ASSERT_FAILS(SB_BAD_FRAME, decode(LITERAL_BYTES("\223\246sample\200\200")));
}

Test(schema, deep_nesting_is_refused)
{
    const char *nested =
        arena_format(&fixture_arena, "\222\246sample\201\241l%s\1", fixture_repeat("\221", 100000));
    ASSERT_FAILS(SB_BAD_FRAME, decode(bytes_of(nested)));
}

static long peak_address_space_kib(void)
{
    return strtol(strstr(fixture_read("/proc/self/status"), "VmPeak:") + strlen("VmPeak:"), NULL, 10);
}

Test(schema, a_claimed_count_takes_no_memory)
{
    long before = peak_address_space_kib();
    REFUSED("", "\201\241l\335\002\0\0\0");
    REFUSED("", "\337\002\0\0\0");
    REFUSED("", "\201\241l\335\377\377\377\377");
    cr_expect_lt(peak_address_space_kib() - before, 256 * 1024);
}

static void fill_to_bounds(const sb_schema *schema, char *body)
{
    for (const sb_field *field = schema->fields; field->name; field++) {
        void *value = body + field->offset;
        if (field->type == FIELD_BOOL)
            *(bool *)value = true;
        else if (field->type == FIELD_UINT)
            *(uint64_t *)value = field->bound;
        else if (field->type == FIELD_INT || field->type == FIELD_TIME)
            *(int64_t *)value = INT64_MIN;
        else if (field->type == FIELD_ENUM)
            *(unsigned *)value = 1;
        else if (field->type == FIELD_TEXT)
            *(const char **)value = fixture_repeat("t", field->bound);
        else if (field->type == FIELD_BYTES)
            *(sb_bytes *)value = bytes_of(fixture_repeat("b", field->bound));
        else if (field->type == FIELD_TEXTS)
            SB_PUSH(&fixture_arena, (sb_texts *)value, fixture_repeat("l", field->bound));
        else
            fill_to_bounds(field->inner(), value);
    }
}

Test(schema, every_message_survives_at_its_bounds)
{
    for (const sb_schema_getter *getter = every_schema; *getter; getter++) {
        const sb_schema *schema = (*getter)();
        cr_assert_leq(schema->count, 64, "the decoder has one bit for each field of %s", schema->name);
        void *body = arena_alloc(&fixture_arena, schema->size);
        fill_to_bounds(schema, body);
        sb_bytes encoded = encode((sb_message){schema, body});
        sb_message back;
        ASSERT_OK(message_decode(&fixture_arena, encoded, every_schema, &back));
        cr_expect(bytes_equal(encode(back), encoded), "%s", schema->name);
    }
}

Test(schema, random_damage_is_refused_or_within_bounds)
{
    sb_bytes whole = SAMPLE_WITH(EVERY_FIELD);
    size_t accepted = 0, sound = 0;
    for (int round = 0; round < 50000; round++) {
        uint8_t *bytes = arena_copy(&fixture_arena, whole.data, whole.size);
        for (uint64_t edits = 1 + fixture_random(round % 10 ? 3 : whole.size); edits; edits--)
            bytes[fixture_random(whole.size)] = (uint8_t)fixture_random(256);
        sb_error error = decode((sb_bytes){bytes, whole.size});
        ASSERT_OK(error_unless(error, SB_BAD_FRAME));
        accepted += !error;
        sound += !error && decoded.u <= 200 && decoded.e <= OP_DELETE && strlen(decoded.t) <= 4 &&
                 decoded.y.size <= 4;
    }
    cr_expect_gt(accepted, 100);
    cr_expect_eq(sound, accepted);
}
