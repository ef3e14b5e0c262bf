// What a client sends to egress: requests, a TLS hello, or the name of a host.
#include "common/base/text.h"
#include "egress/hello.h"
#include "egress/request.h"
#include "tests/fuzz/fuzz.h"

#include <string.h>

typedef struct {
    sb_buffer passed_on; // as to another proxy
    sb_buffer heads;
    size_t ends;
    bool refused;
} reading;

static void check_target(const net_endpoint *target)
{
    SB_SCOPED_ARENA arena = {0};
    net_endpoint again;
    REQUIRE(!target->wildcard && *target->name);
    REQUIRE(!target->name[strspn(target->name, "abcdefghijklmnopqrstuvwxyz0123456789-_.:")]);
    REQUIRE(!endpoint_parse(bytes_of(endpoint_text(&arena, target->name, target->port)), &again));
    REQUIRE(text_equal(again.name, target->name) && again.port == target->port);
}

static reading read_all(sb_bytes rest, size_t piece)
{
    request_reader reader = {0};
    reading result = {0};
    sb_bytes input = {0};
    for (request_event event = REQUEST_MORE; event != REQUEST_MORE || rest.size;) {
        if (event == REQUEST_MORE) {
            input = (sb_bytes){rest.data, SB_MIN(piece, rest.size)};
            rest = (sb_bytes){rest.data + input.size, rest.size - input.size};
        }
        event = request_read(&reader, &input);
        REQUIRE(event != REQUEST_MORE || !input.size);
        if (event == REQUEST_HEAD) {
            check_target(&reader.target);
            if (reader.connects)
                break;
            size_t start = reader.out.size;
            request_write_head(&reader, "");
            buffer_add(&result.heads, reader.out.data + start, reader.out.size - start);
        }
        result.ends += event == REQUEST_END;
        result.refused = event == REQUEST_BAD;
        if (result.refused || (event == REQUEST_END && reader.upgrades))
            break;
    }
    buffer_add(&result.passed_on, reader.out.data, reader.out.size);
    request_release(&reader);
    return result;
}

// Whatever is passed on holds exactly the requests that were judged.
static void check_requests(sb_bytes input, size_t piece)
{
    reading first = read_all(input, piece), second = read_all(buffer_bytes(&first.passed_on), SIZE_MAX);
    REQUIRE(!second.refused && second.ends == first.ends);
    REQUIRE(bytes_equal(buffer_bytes(&first.heads), buffer_bytes(&second.heads)));
    sb_buffer *all[] = {&first.passed_on, &first.heads, &second.passed_on, &second.heads};
    for (size_t i = 0; i < SB_COUNT(all); i++)
        buffer_release(all[i]);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    net_endpoint named;
    if (!size)
        return 0;
    sb_bytes input = {data + 1, size - 1};
    check_requests(input, *data ? *data : SIZE_MAX);
    if (!endpoint_parse(input, &named))
        check_target(&named);
    hello_verdict verdict = hello_judge(input, &(net_endpoint){"example.test"}, &named);
    REQUIRE(verdict != HELLO_AGREES || *input.data != 22 || text_equal(named.name, "example.test"));
    return 0;
}
