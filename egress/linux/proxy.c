#include "egress/linux/proxy.h"

#include "egress/hello.h"
#include "egress/linux/turns.h"
#include "egress/request.h"

#include <poll.h>

#define ESTABLISHED "HTTP/1.1 200 Connection established\r\n\r\n"
#define NEVER INT64_MAX

enum { PIECE = 32 * 1024 };

typedef struct {
    sb_link *link;
    sb_arena arena; // for the one refusal that ends it
    request_reader reader;
    sb_bytes input;
    int64_t deadline;
    bool timed_out;
    uint64_t received_before; // the latest request went out
    uint8_t piece[PIECE];
} conversation;

static bool hear(conversation *self)
{
    struct pollfd client = {(int)self->link->client, POLLIN};
    self->timed_out = self->deadline != NEVER && (os_elapsed() > self->deadline ||
                                                  poll(&client, 1, milliseconds_until(self->deadline)) == 0);
    ssize_t got = self->timed_out ? 0 : TEMP_FAILURE_RETRY(read(client.fd, self->piece, sizeof self->piece));
    self->input = (sb_bytes){self->piece, (size_t)SB_MAX(got, 0)};
    return got > 0;
}

static bool pass_on(conversation *self, sb_bytes bytes)
{
    return pump_send(self->link->server.socket, bytes, &self->link->sent);
}

static bool flush(conversation *self)
{
    bool sent = pass_on(self, buffer_bytes(&self->reader.out));
    buffer_release(&self->reader.out);
    return sent;
}

// The server may speak first, and the client take its time; but a handshake once begun has to be finished.
static void tunnel(conversation *self)
{
    SB_SCOPED_BUFFER start = {0};
    net_endpoint named;
    hello_verdict verdict;
    do {
        if (self->input.size && !start.size)
            self->deadline = os_elapsed() + gate()->timeout;
        buffer_add(&start, self->input.data, self->input.size);
        verdict = hello_judge(buffer_bytes(&start), &self->link->target, &named);
    } while (verdict == HELLO_INCOMPLETE && hear(self));
    if (verdict == HELLO_AGREES && pass_on(self, buffer_bytes(&start)))
        link_carry(self->link);
    if (verdict == HELLO_AGREES || (verdict == HELLO_INCOMPLETE && !self->timed_out))
        return;
    refusal refused =
        refusal_of_name(&self->arena, &self->link->target, verdict == HELLO_DIFFERS ? named.name : NULL);
    link_refuse(self->link, &refused);
}

// Replies are not parsed. So a client changes servers only when the last has answered and said no more.
static bool leave_server(conversation *self)
{
    sb_link *link = self->link;
    bool awaits_reply =
        link->server.socket != OS_NONE && (self->reader.out.size || link->received == self->received_before);
    return flush(self) && !awaits_reply && link_close(link, true);
}

static bool begin_request(conversation *self)
{
    sb_link *link = self->link;
    request_reader *reader = &self->reader;
    bool opaque = reader->connects || reader->upgrades; // and so must not end at the host's own proxy
    bool same = link->server.socket != OS_NONE && !opaque && endpoint_matches(&link->target, &reader->target);
    self->deadline = NEVER;
    if (!same &&
        !(leave_server(self) && link_open(link, reader->connects ? VIA_CONNECT : VIA_HTTP, &reader->target,
                                          opaque, reader->connects ? ESTABLISHED : "")))
        return false;
    self->received_before = link->received;
    if (!reader->connects)
        request_write_head(reader, link->server.proxy ? link->server.proxy->lines : NULL);
    return true;
}

static void refuse_request(conversation *self, unsigned status, const char *flaw)
{
    refusal refused = refusal_of_request(&self->arena, status, flaw);
    if (self->reader.in_head && leave_server(self))
        self->link->target = (net_endpoint){0};
    link_refuse(self->link, &refused);
}

// Between requests there is no deadline, since a reply may still be on its way.
static bool await_more(conversation *self)
{
    if (self->reader.in_head && self->deadline == NEVER)
        self->deadline = os_elapsed() + gate()->timeout;
    if (flush(self) && hear(self))
        return true;
    if (self->timed_out && self->reader.in_head)
        refuse_request(self, HTTP_STATUS_REQUEST_TIMEOUT, "it did not arrive within limits.networkTimeoutMs");
    return false;
}

// False when the conversation is over.
static bool step(conversation *self)
{
    request_reader *reader = &self->reader;
    switch (request_read(reader, &self->input)) {
    case REQUEST_MORE:
        return await_more(self);
    case REQUEST_HEAD:
        return begin_request(self);
    case REQUEST_END:
        if (reader->connects)
            tunnel(self);
        else if (reader->upgrades && flush(self) && pass_on(self, self->input))
            link_carry(self->link);
        return !reader->connects && !reader->upgrades;
    default:
        refuse_request(self, reader->status, reader->flaw);
        return false;
    }
}

void proxy_converse(sb_link *link)
{
    conversation self = {link, .deadline = os_elapsed() + gate()->timeout};
    while (step(&self)) {
    }
    request_release(&self.reader);
    arena_release(&self.arena);
}

void proxy_forward(sb_link *link)
{
    if (link_open(link, link->via, &link->target, true, ""))
        link_carry(link);
}
