#include "host/core/document.h"

#include "common/base/text.h"
#include "host/cli/report.h"
#include "tests/unit/support/fixture.h"

FIXTURE_SUITE(document);

static const char *text_of(json_t *value)
{
    SB_SCOPED_BUFFER document = {0};
    document_add(&document, NULL, value);
    return arena_text(&fixture_arena, buffer_text(&document));
}

#define EXPECT_HOLDS(text, part) cr_expect(text_contains(bytes_of(text), part), "no %s in %s", part, text)

Test(document, comes_from_the_table)
{
    sb_audit_link link = {
        .entry = {.time = 1700000000123456789, .event = EVENT_UNDO, .owner = {.tool_call_id = "t"}},
        .hash = LITERAL_BYTES("\0\xff")};
    const char *text = text_of(value_of_message(SB_MESSAGE(&link)));
    EXPECT_HOLDS(text,
                 "{\"entry\":{\"time\":\"2023-11-14T22:13:20.123Z\",\"event\":\"undo\",\"outcome\":\"\"");
    EXPECT_HOLDS(text, "\"toolCallId\":\"t\"");
    EXPECT_HOLDS(text, "\"previous\":\"\",\"hash\":\"00ff\"");
}

Test(document, a_name_that_is_not_utf8_keeps_its_bytes)
{
    const char *text = text_of(value_of_message(SB_MESSAGE(&(sb_failed_path){"a\xff"})));
    cr_expect_str_eq(text, "{\"path\":\"a\\uFFFD\",\"pathBase64\":\"Yf8=\"}");
    text = text_of(value_of_error(error_about(error_new(SB_CONFLICT, "\xff"), TEXTS_OF("a", "\xff"))));
    EXPECT_HOLDS(text, "\"paths\":[\"a\",\"\\uFFFD\"],\"pathsBase64\":[\"YQ==\",\"/w==\"]");
}

Test(document, cannot_steer_a_terminal)
{
    cr_expect_str_eq(text_of(value_of_id("\x1b\xc2\x9b")), "\"\\u001B\\u009B\"");
}

Test(document, puts_commas_between_values_only)
{
    SB_SCOPED_BUFFER document = {0};
    document_open(&document, NULL, '{');
    document_add_members(&document, json_pack("{ss}", "a", "["));
    document_add_members(&document, json_object());
    document_open(&document, "b", '[');
    document_add(&document, NULL, json_integer(1));
    document_add(&document, NULL, value_of_id(""));
    document_close(&document, ']');
    document_close(&document, '}');
    document_reopen(&document);
    document_add(&document, "c", json_true());
    document_close(&document, '}');
    cr_expect_str_eq(buffer_text(&document), "{\"a\":\"[\",\"b\":[1,null],\"c\":true}");
}

Test(document, a_run_that_never_ended_reports_no_exit_code)
{
    SB_SCOPED_BUFFER document = {0};
    report_compose(&document, &(sb_run){0}, error_new(SB_ISOLATION, "no"));
    const char *text = buffer_text(&document);
    EXPECT_HOLDS(text, "{\"runId\":null,\"exitCode\":null,\"signal\":null,\"timedOut\":false");
    EXPECT_HOLDS(text, "\"changes\":[],\"transaction\":null");
    EXPECT_HOLDS(text, "\"error\":{\"code\":\"isolation\"");
}
