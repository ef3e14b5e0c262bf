// Any bytes on a channel give messages within their bounds, or a named error.
#include "common/wire/channel.h"
#include "tests/fuzz/fuzz.h"

#include <string.h>

static void require_bounds(const sb_schema *schema, const char *body)
{
    for (const sb_field *field = schema->fields; field->name; field++) {
        const void *value = body + field->offset;
        if (field->type == FIELD_UINT)
            REQUIRE(*(const uint64_t *)value <= field->bound);
        if (field->type == FIELD_ENUM)
            REQUIRE(field->names[*(const unsigned *)value]);
        if (field->type == FIELD_TEXT)
            REQUIRE(strlen(*(const char *const *)value) <= field->bound);
        if (field->type == FIELD_BYTES)
            REQUIRE(((const sb_bytes *)value)->size <= field->bound);
        if (field->type == FIELD_STRUCT)
            require_bounds(field->inner(), value);
        if (field->type == FIELD_TEXTS)
            SB_EACH(text, *(const sb_texts *)value)
                REQUIRE(strlen(*text) <= field->bound);
    }
}

static void require_sound(sb_arena *arena, sb_message message)
{
    SB_SCOPED_BUFFER once = {0};
    SB_SCOPED_BUFFER twice = {0};
    require_bounds(message.schema, message.body);
    message_encode(&once, message);
    REQUIRE(!message_decode(arena, buffer_bytes(&once), EVERY_SCHEMA, &message));
    message_encode(&twice, message);
    REQUIRE(bytes_equal(buffer_bytes(&once), buffer_bytes(&twice)));
}

// The input has to fit in a pipe.
static sb_channel carrying(sb_bytes input)
{
    OS_SCOPED os_handle writing = OS_NONE;
    sb_channel channel = channel_open("the fuzzer", OS_NONE, OS_NONE);
    REQUIRE(!os_pipe(&channel.input, &writing));
    REQUIRE(!os_send(writing, (sb_bytes){input.data, SB_MIN(input.size, 8 * SB_KIB)}));
    return channel;
}

static void read_as_role(sb_arena *arena, sb_bytes input)
{
    sb_channel channel = carrying(input);
    sb_message message;
    sb_error error;
    while (!(error = channel_receive(&channel, arena, EVERY_SCHEMA, &message)))
        require_sound(arena, message);
    REQUIRE(error->code == SB_CLOSED || error->code == SB_BAD_FRAME || error->code == SB_FRAME_TOO_LARGE ||
            error->code == SB_FRAME_TRUNCATED);
    channel_close(&channel);
}

static void read_as_host(sb_arena *arena, sb_bytes input)
{
    sb_channel channel = carrying(input);
    sb_outcome outcome;
    sb_error error = channel_expect(&channel, arena, outcome_schema, &outcome);
    if (error)
        REQUIRE(error_exit_code(error->code) > 0 && strlen(error->message) <= SB_WORDS_MAX);
    else
        require_sound(arena, SB_MESSAGE(&outcome));
    channel_close(&channel);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    SB_SCOPED_ARENA arena = {0};
    sb_message message;
    read_as_role(&arena, (sb_bytes){data, size});
    read_as_host(&arena, (sb_bytes){data, size});
    // Also without the length, which most mutations would put out of step.
    if (size >= 4 && !message_decode(&arena, (sb_bytes){data + 4, size - 4}, EVERY_SCHEMA, &message))
        require_sound(&arena, message);
    errors_release();
    return 0;
}
