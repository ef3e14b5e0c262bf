// Usage: write-seeds FUZZER DIRECTORY
// Writes well-formed inputs to start from. They come from the tables, so they never go out of date.
#include "common/base/text.h"
#include "common/os/stream.h"
#include "tests/fuzz/fuzz.h"
#include "tests/fuzz/stored.h"

static sb_arena arena;
static sb_buffer seed;
static const char *directory;

static void fill(const sb_schema *schema, char *body)
{
    for (const sb_field *field = schema->fields; field->name; field++) {
        void *value = body + field->offset;
        if (field->type == FIELD_BOOL)
            *(bool *)value = true;
        else if (field->type == FIELD_ENUM)
            *(unsigned *)value = 1;
        else if (field->type == FIELD_TEXT)
            *(const char **)value = "ab";
        else if (field->type == FIELD_BYTES)
            *(sb_bytes *)value = bytes_of("ab");
        else if (field->type == FIELD_TEXTS)
            SB_PUSH(&arena, (sb_texts *)value, "ab");
        else if (field->type == FIELD_STRUCT)
            fill(field->inner(), value);
        else
            *(uint64_t *)value = 3;
    }
}

static sb_message example(sb_schema_getter schema)
{
    char *body = arena_alloc(&arena, schema()->size);
    fill(schema(), body);
    return (sb_message){schema(), body};
}

static void add(size_t length_bytes, sb_message message)
{
    SB_SCOPED_BUFFER encoded = {0};
    uint8_t length[4];
    message_encode(&encoded, message);
    store_u32(length, (uint32_t)encoded.size);
    buffer_add(&seed, length + sizeof length - length_bytes, length_bytes);
    buffer_add(&seed, encoded.data, encoded.size);
}

static void save(const char *name)
{
    OS_SCOPED os_handle file = OS_NONE;
    REQUIRE(!os_open_output(arena_format(&arena, "%s/seed-%s", directory, name), &file));
    REQUIRE(!os_send(file, buffer_bytes(&seed)));
    buffer_release(&seed);
}

static void save_frames(void)
{
    for (const sb_schema_getter *schema = EVERY_SCHEMA; *schema; schema++) {
        add(4, example(*schema));
        add(4, example(done_schema));
        save((*schema)()->name);
    }
}

static void save_bridge_requests(void)
{
    const char *token = "0000000000000000";
    const sb_bridge_request requests[] = {
        {.operation = BRIDGE_READ_FILE, .args = {bytes_of("a"), .length = 40, .keep = true}},
        {.operation = BRIDGE_READ_CHUNK, .args = {.snapshot = token, .offset = 16, .length = 9}},
        {.operation = BRIDGE_READ_FILE, .args.path = bytes_of("a")},
        {.operation = BRIDGE_RELEASE, .args.snapshot = token},
        {.operation = BRIDGE_READDIR},
        {.operation = BRIDGE_STAT, .args.path = bytes_of(".env")},
        {.operation = BRIDGE_QUERY, .args.request_id = "00000000-0000-4000-8000-000000000000"},
    };
    for (size_t i = 0; i < SB_COUNT(requests); i++) {
        const char *id = arena_format(&arena, "00000000-0000-4000-8000-%012zu", i);
        add(4, SB_MESSAGE(&(sb_bridge_request){BRIDGE_VERSION, id, requests[i].operation, requests[i].args}));
    }
    save("requests");
}

// The first byte is the size of the pieces in which the rest arrives.
static void save_proxy_requests(void)
{
    static const char hello[] =
        "\1\x16\3\1\0\x44\1\0\0\x40\3\3rrrrrrrrrrrrrrrrrrrrrrrrrrrrrrrr\0\0\2\x13\1\1\0"
        "\0\x15\0\0\0\x11\0\x0f\0\0\x0c"
        "example.test";
    static const char *const requests[] = {
        "\1CONNECT [::1]:443 HTTP/1.1\r\nHost: a\r\n\r\n",
        "\7POST http://a.test:81/b?c HTTP/1.1\r\nTransfer-Encoding: chunked\r\n\r\n1;a\r\nb\r\n0\r\nA: "
        "b\r\n\r\n",
        "\x7fPUT http://10.0.0.1 HTTP/1.0\r\nContent-Length: 1\r\nConnection: keep-alive\r\n\r\nb"
        "GET http://b/ HTTP/1.1\r\nConnection: upgrade\r\nUpgrade: websocket\r\n\r\n",
    };
    for (size_t i = 0; i < SB_COUNT(requests); i++) {
        buffer_add_text(&seed, requests[i]);
        save(arena_format(&arena, "request-%zu", i));
    }
    buffer_add(&seed, hello, sizeof hello - 1);
    save("hello");
}

static void save_change_set(void)
{
    const char *paths[] = {"a", "a/.b", "a/c/..d"};
    buffer_add(&seed, &(damage_plan){0}, sizeof(damage_plan));
    add(2, SB_MESSAGE(&(sb_draft_header){.info.changes = SB_COUNT(paths)}));
    for (size_t i = 0; i < SB_COUNT(paths); i++)
        add(2, SB_MESSAGE(&(sb_change){paths[i], {.kind = i}, {.kind = i + 1}}));
    save("changes");

    buffer_add(&seed, &(damage_plan){0}, sizeof(damage_plan));
    add(2, SB_MESSAGE(&(sb_draft_header){0}));
    for (size_t number = 1; number <= SB_COUNT(paths); number++) {
        for (size_t i = number - 1; i < SB_COUNT(paths); i++)
            add(2,
                SB_MESSAGE(&(sb_change){paths[i], {.kind = i}, {.kind = i + 1}, .leaves = number + i == 3}));
        add(2, SB_MESSAGE(&(sb_draft_header){.info.checkpoint = number}));
    }
    save("checkpoints");
}

static void save_records(sb_schema_getter schema)
{
    buffer_add(&seed, &(damage_plan){0}, sizeof(damage_plan));
    for (int i = 0; i < 3; i++)
        add(2, example(schema));
    save(schema()->name);
}

static void save_raw_header(void)
{
    SCOPED_WRITER writer = writer_begin(OS_NONE, NULL);
    buffer_add(&seed, &(damage_plan){.raw = 1}, sizeof(damage_plan));
    buffer_add(&seed, writer.unwritten.data, writer.unwritten.size);
    save("raw");
}

int main(int argc, char **argv)
{
    REQUIRE(argc == 3);
    directory = argv[2];
    if (text_equal(argv[1], "frames")) {
        save_frames();
        return 0;
    }
    if (text_equal(argv[1], "proxy")) {
        save_proxy_requests();
        return 0;
    }
    if (text_equal(argv[1], "bridge")) {
        save_bridge_requests();
        return 0;
    }
    save_raw_header();
    save_change_set();
    save_records(transaction_schema);
    save_records(audit_entry_schema);
    return 0;
}
