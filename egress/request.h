// Reads what a client sends to the proxy. Nothing is passed on as it came: heads and chunks are written anew
// from what the parser understood, so that no server can find another request in the same bytes.
#pragma once

#include "common/net/endpoint.h"

#include <http_parser.h>

enum { REQUEST_HEAD_MAX = 64 * 1024 };

typedef enum {
    REQUEST_MORE, // the input is used up
    REQUEST_HEAD, // `target` is known
    REQUEST_END,  // after a CONNECT or with `upgrades`, the rest is not HTTP
    REQUEST_BAD,  // `status` and `flaw` say why; nothing more can be read
} request_event;

// Starts as {0}.
typedef struct {
    http_parser parser;
    request_event event;
    bool started, in_head, has_value;
    bool chunked; // a trailer can change the parser's own flag
    size_t head_size;
    sb_buffer url, name, value, headers;
    size_t path_at;

    net_endpoint target;
    bool connects;
    bool upgrades; // to a WebSocket
    sb_buffer out; // for the server; the caller empties it
    unsigned status;
    const char *flaw;
} request_reader;

// Moves the input past what it has read, and adds a body's bytes to `out`.
request_event request_read(request_reader *reader, sb_bytes *input);
// After REQUEST_HEAD, adds the head to `out`. With `proxy_lines`, which may be "", it is for another proxy.
void request_write_head(request_reader *reader, const char *proxy_lines);
void request_release(request_reader *reader);
