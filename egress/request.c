#include "egress/request.h"

#include <inttypes.h>
#include <string.h>
#include <strings.h>

#define CODING "transfer-encoding"
#define SCHEME "http://"
#define TOKEN "!#$%&'*+-.^_`|~0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz"

enum { FAILED = -1 };

static const char *const not_passed_on[] = {"host",           "proxy-connection", "proxy-authorization",
                                            "content-length", "upgrade",          "transfer-encoding",
                                            "http2-settings"};

static int refuse(request_reader *self, unsigned status, const char *flaw)
{
    self->status = status;
    self->flaw = flaw;
    return FAILED;
}

static int report(request_reader *self, request_event event)
{
    self->event = event;
    http_parser_pause(&self->parser, 1);
    return 0;
}

static bool is(const sb_buffer *text, const char *word)
{
    return strcasecmp(buffer_text(text), word) == 0;
}

static bool has_control(const sb_buffer *text, bool may_be_blank)
{
    for (size_t i = 0; i < text->size; i++)
        if (text->data[i] == 0x7f ||
            (text->data[i] <= ' ' && !(may_be_blank && (text->data[i] == ' ' || text->data[i] == '\t'))))
            return true;
    return false;
}

static int end_header(request_reader *self)
{
    const sb_buffer *name = &self->name, *value = &self->value;
    if (strspn(buffer_text(name), TOKEN) != name->size || has_control(value, true))
        return refuse(self, HTTP_STATUS_BAD_REQUEST, "a header has a character that it may not have");
    // The parser takes any name that starts like this one for it, and would refuse only after the head.
    if (strncasecmp(buffer_text(name), CODING, strlen(CODING)) == 0 &&
        !(is(name, CODING) && is(value, "chunked")))
        return refuse(self, HTTP_STATUS_NOT_IMPLEMENTED, "the only transfer coding is chunked");
    self->upgrades |= is(name, "upgrade") && is(value, "websocket");
    bool passes = name->size;
    for (size_t i = 0; i < SB_COUNT(not_passed_on); i++)
        passes = passes && !is(name, not_passed_on[i]);
    if (passes)
        buffer_format(&self->headers, "%s: %s\r\n", buffer_text(name), buffer_text(value));
    buffer_release(&self->name);
    buffer_release(&self->value);
    self->has_value = false;
    return 0;
}

static int on_begin(http_parser *parser)
{
    request_reader *self = parser->data;
    buffer_release(&self->url);
    buffer_release(&self->headers);
    self->in_head = true;
    self->upgrades = false;
    self->target = (net_endpoint){0};
    return 0;
}

static int on_url(http_parser *parser, const char *text, size_t size)
{
    buffer_add(&((request_reader *)parser->data)->url, text, size);
    return 0;
}

// Those that follow a chunked body are dropped.
static int on_name(http_parser *parser, const char *text, size_t size)
{
    request_reader *self = parser->data;
    if (self->has_value && end_header(self))
        return FAILED;
    if (self->in_head)
        buffer_add(&self->name, text, size);
    return 0;
}

static int on_value(http_parser *parser, const char *text, size_t size)
{
    request_reader *self = parser->data;
    self->has_value = self->in_head;
    if (self->in_head)
        buffer_add(&self->value, text, size);
    return 0;
}

static const char *find_target(request_reader *self)
{
    const char *url = buffer_text(&self->url);
    size_t start = self->connects ? 0 : strlen(SCHEME);
    if (has_control(&self->url, false))
        return "the URL has a control character";
    if (strncasecmp(url, SCHEME, start) != 0)
        return "this is a proxy: it takes a whole http:// URL, or CONNECT";
    self->path_at = self->connects ? self->url.size : start + strcspn(url + start, "/?#");
    net_endpoint target;
    const char *flaw =
        endpoint_parse((sb_bytes){(const uint8_t *)url + start, self->path_at - start}, &target);
    if (flaw || (self->connects && !target.port))
        return flaw ? flaw : "CONNECT needs a port";
    self->target = target;
    self->target.port = target.port ? target.port : HTTP_PORT;
    return NULL;
}

static int on_head(http_parser *parser)
{
    request_reader *self = parser->data;
    if (end_header(self))
        return FAILED;
    self->in_head = false;
    self->chunked = parser->flags & F_CHUNKED;
    self->connects = parser->method == HTTP_CONNECT;
    self->upgrades = self->upgrades && parser->upgrade && !self->connects;
    if (parser->http_major != 1 || parser->http_minor > 1)
        return refuse(self, HTTP_STATUS_HTTP_VERSION_NOT_SUPPORTED, "the proxy speaks HTTP/1.0 and 1.1");
    if (self->chunked && (!parser->http_minor || self->connects))
        return refuse(self, HTTP_STATUS_BAD_REQUEST, "this request cannot have chunks");
    const char *flaw = find_target(self);
    return flaw ? refuse(self, HTTP_STATUS_BAD_REQUEST, flaw) : report(self, REQUEST_HEAD);
}

static int on_body(http_parser *parser, const char *bytes, size_t size)
{
    request_reader *self = parser->data;
    bool chunked = self->chunked && size;
    if (chunked)
        buffer_format(&self->out, "%zx\r\n", size);
    buffer_add(&self->out, bytes, size);
    if (chunked)
        buffer_add_text(&self->out, "\r\n");
    return 0;
}

static int on_end(http_parser *parser)
{
    request_reader *self = parser->data;
    if (self->chunked)
        buffer_add_text(&self->out, "0\r\n\r\n");
    return report(self, REQUEST_END);
}

static const http_parser_settings settings = {.on_message_begin = on_begin,
                                              .on_url = on_url,
                                              .on_header_field = on_name,
                                              .on_header_value = on_value,
                                              .on_headers_complete = on_head,
                                              .on_body = on_body,
                                              .on_message_complete = on_end};

request_event request_read(request_reader *reader, sb_bytes *input)
{
    if (reader->flaw || !input->size)
        return reader->flaw ? REQUEST_BAD : REQUEST_MORE;
    if (!reader->started) {
        http_parser_init(&reader->parser, HTTP_REQUEST);
        reader->parser.data = reader;
        reader->head_size = 0;
        reader->started = reader->in_head = true;
    }
    bool in_head = reader->in_head;
    size_t size = in_head ? SB_MIN(input->size, REQUEST_HEAD_MAX - reader->head_size) : input->size;
    reader->event = REQUEST_MORE;
    size_t used = http_parser_execute(&reader->parser, &settings, (const char *)input->data, size);
    *input = (sb_bytes){input->data + used, input->size - used};
    reader->head_size += in_head ? used : 0;
    if (reader->event != REQUEST_MORE)
        http_parser_pause(&reader->parser, 0);
    else if (reader->parser.http_errno && !reader->flaw)
        refuse(reader, HTTP_STATUS_BAD_REQUEST, http_errno_description(reader->parser.http_errno));
    else if (reader->head_size == REQUEST_HEAD_MAX && reader->in_head && !reader->flaw)
        refuse(reader, HTTP_STATUS_REQUEST_HEADER_FIELDS_TOO_LARGE, "its head is over 64 KiB");
    reader->started = reader->event != REQUEST_END;
    return reader->flaw ? REQUEST_BAD : reader->event;
}

void request_write_head(request_reader *reader, const char *proxy_lines)
{
    SB_SCOPED_ARENA arena = {0};
    const http_parser *parser = &reader->parser;
    sb_buffer *out = &reader->out;
    const char *path = buffer_text(&reader->url) + reader->path_at;
    const char *host = endpoint_text(&arena, reader->target.name,
                                     reader->target.port == HTTP_PORT ? 0 : reader->target.port);
    buffer_format(out, "%s %s%s%s%.*s HTTP/1.%u\r\nHost: %s\r\n%s%s", http_method_str(parser->method),
                  proxy_lines ? SCHEME : "", proxy_lines ? host : "", *path == '/' ? "" : "/",
                  (int)strcspn(path, "#"), path, parser->http_minor, host, proxy_lines ? proxy_lines : "",
                  buffer_text(&reader->headers));
    if (reader->upgrades)
        buffer_add_text(out, "Upgrade: websocket\r\n");
    if (reader->chunked)
        buffer_add_text(out, "Transfer-Encoding: chunked\r\n");
    else if (parser->flags & F_CONTENTLENGTH)
        buffer_format(out, "Content-Length: %" PRIu64 "\r\n", parser->content_length);
    buffer_add_text(out, "\r\n");
}

void request_release(request_reader *reader)
{
    sb_buffer *all[] = {&reader->url, &reader->name, &reader->value, &reader->headers, &reader->out};
    for (size_t i = 0; i < SB_COUNT(all); i++)
        buffer_release(all[i]);
}
