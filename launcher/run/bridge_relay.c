#include "launcher/run/bridge_relay.h"

#include "common/base/text.h"
#include "common/os/system.h"
#include "common/wire/frame.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define TOLD INT64_MAX
#define UNREAD_MAX (128 * SB_MIB) // replies, of all clients together
#define UNSENT_MAX (8 * SB_MIB)   // requests, while fsreader is stuck
#define IDLE_BUFFER_MAX (4 * SB_MIB)

sb_bytes outbox_unsent(const bridge_outbox *outbox)
{
    return outbox->bytes.size
               ? (sb_bytes){outbox->bytes.data + outbox->sent, outbox->bytes.size - outbox->sent}
               : bytes_of("");
}

static void drop_front(sb_buffer *buffer, size_t size)
{
    if (!size)
        return;
    memmove(buffer->data, buffer->data + size, buffer->size - size);
    buffer_resize(buffer, buffer->size - size);
}

void outbox_advance(bridge_outbox *outbox, size_t sent)
{
    outbox->sent += sent;
    if (outbox->sent < outbox->bytes.size - outbox->sent)
        return;
    drop_front(&outbox->bytes, outbox->sent);
    outbox->sent = 0;
}

static void condemn(bridge_relay *relay, sb_denial verdict)
{
    if (!relay->verdict.code)
        relay->verdict = verdict;
}

bridge_client *bridge_relay_join(bridge_relay *relay, uint64_t pid, const char *process)
{
    bridge_client *client = relay->client_count < BRIDGE_CLIENTS_MAX ? calloc(1, sizeof *client) : NULL;
    if (!client)
        return NULL;
    client->number = ++relay->last_number;
    client->pid = pid;
    (void)snprintf(client->process, sizeof client->process, "%s", process);
    frame_add(&client->outbox.bytes, SB_MESSAGE(&relay->limits));
    return relay->clients[relay->client_count++] = client;
}

bool bridge_relay_listens(const bridge_relay *relay, const bridge_client *client)
{
    return client->inbox.size < relay->limits.request_bytes + FRAME_PREFIX;
}

void bridge_relay_hear_client(bridge_client *client, sb_bytes bytes)
{
    buffer_add(&client->inbox, bytes.data, bytes.size);
}

static void answer_late(const bridge_relay *relay, bridge_client *client, const char *request_id)
{
    sb_error error = error_new(
        SB_TIMED_OUT, "the bridge did not answer within limits.bridgeReplyTimeoutMs, which is %" PRIu64,
        relay->limits.reply_timeout_ms);
    sb_bridge_reply reply = bridge_failure(request_id, OPERATION_UNKNOWN, error);
    frame_add(&client->outbox.bytes, SB_MESSAGE(&reply));
}

static bool has_room(const bridge_relay *relay, const bridge_client *client)
{
    return client->asked_count < SB_MIN(relay->limits.concurrent, BRIDGE_CONCURRENT_MAX) &&
           outbox_unsent(&relay->to_reader).size < UNSENT_MAX;
}

// It believes that it has room, so it must not be left waiting without a deadline.
static bool has_given_up_on_some(const bridge_client *client)
{
    for (size_t i = 0; i < client->asked_count; i++)
        if (client->asked[i].deadline == TOLD)
            return true;
    return false;
}

static SB_RESULT pass_on(bridge_relay *relay, bridge_client *client, sb_bytes encoded, int64_t now)
{
    SB_SCOPED_ARENA arena = {0};
    sb_bridge_request request;
    SB_TRY(bridge_decode_request(&arena, encoded, &request));
    if (!has_room(relay, client)) {
        answer_late(relay, client, request.request_id);
        return SB_OK;
    }
    struct bridge_asked *asked = &client->asked[client->asked_count++];
    memcpy(asked->request_id, request.request_id, sizeof asked->request_id);
    asked->deadline = now + (int64_t)relay->limits.reply_timeout_ms * SB_MILLISECOND;
    frame_add(&relay->to_reader.bytes,
              SB_MESSAGE(&(sb_bridge_call){client->number, client->pid, client->process, encoded}));
    client->has_called = relay->has_called = true;
    return SB_OK;
}

static SB_RESULT take_requests(bridge_relay *relay, bridge_client *client, int64_t now, bool leaving)
{
    sb_bytes rest = buffer_bytes(&client->inbox), encoded;
    for (;;) {
        if (frame_claim(rest) > relay->limits.request_bytes)
            return error_new(SB_FRAME_TOO_LARGE, "a frame of %zu bytes is over limits.bridgeRequestBytes",
                             frame_claim(rest));
        bool may_go = leaving || (!outbox_unsent(&client->outbox).size &&
                                  (has_room(relay, client) || has_given_up_on_some(client)));
        if (!may_go || !frame_take(&rest, &encoded))
            break;
        SB_TRY(pass_on(relay, client, encoded, now));
    }
    drop_front(&client->inbox, client->inbox.size - rest.size);
    return leaving && rest.size ? error_new(SB_FRAME_TRUNCATED, "a frame ends early") : SB_OK;
}

static void serve_client(bridge_relay *relay, bridge_client *client, int64_t now, bool leaving)
{
    sb_error error =
        relay->verdict.code || client->dismissed ? SB_OK : take_requests(relay, client, now, leaving);
    if (error)
        condemn(relay, bridge_breach(&relay->arena, client->pid, error));
}

static void free_client(bridge_client *client)
{
    buffer_release(&client->inbox);
    buffer_release(&client->outbox.bytes);
    free(client);
}

void bridge_relay_leave(bridge_relay *relay, bridge_client *client)
{
    serve_client(relay, client, 0, true);
    if (client->has_called)
        frame_add(&relay->to_reader.bytes, SB_MESSAGE(&(sb_bridge_hangup){client->number}));
    for (size_t i = 0; i < relay->client_count; i++)
        if (relay->clients[i] == client)
            relay->clients[i] = relay->clients[--relay->client_count];
    free_client(client);
}

// Many clients that each stall within their own bound must not add up to all the memory there is.
static void bound_unread(bridge_relay *relay)
{
    bridge_client *worst = NULL;
    uint64_t total = 0;
    for (size_t i = 0; i < relay->client_count; i++) {
        bridge_client *client = relay->clients[i];
        total += client->outbox.bytes.size;
        worst = !worst || client->outbox.bytes.size > worst->outbox.bytes.size ? client : worst;
    }
    if (!worst || total <= SB_MAX(UNREAD_MAX, 2 * relay->limits.concurrent * relay->limits.reply_bytes))
        return;
    worst->dismissed = true;
    buffer_release(&worst->outbox.bytes);
    worst->outbox.sent = 0;
}

static void deliver(bridge_relay *relay, const sb_bridge_route *route, sb_bytes frame)
{
    for (size_t i = 0; i < relay->client_count; i++) {
        bridge_client *client = relay->clients[i];
        for (size_t j = 0; client->number == route->client && j < client->asked_count; j++) {
            if (!text_equal(client->asked[j].request_id, route->request_id))
                continue;
            if (client->asked[j].deadline != TOLD && !client->dismissed)
                buffer_add(&client->outbox.bytes, frame.data, frame.size);
            client->asked[j] = client->asked[--client->asked_count];
            bound_unread(relay);
            return;
        }
    }
}

static void lose_reader(bridge_relay *relay)
{
    condemn(
        relay,
        (sb_denial){
            "bridge-lost", "the run was ended: the bridge's fsreader has gone",
            .remedy = "Run the command again; `ysb maintain broker-operation RUN` lists what it had read."});
}

// Returns false, and leaves the stream alone, until all of the next message is there.
static bool take_answer(bridge_relay *relay, sb_bytes *stream)
{
    SB_SCOPED_ARENA scratch = {0};
    sb_bytes rest = *stream, encoded;
    sb_message message;
    if (!frame_take(&rest, &encoded))
        return false;
    if (message_decode(&scratch, encoded, SB_ALLOWED(bridge_route_schema, denial_schema, done_schema),
                       &message)) {
        lose_reader(relay);
        return false;
    }
    const sb_bridge_route *route = SB_AS(bridge_route, message);
    const sb_denial *denial = SB_AS(denial, message);
    const uint8_t *frame = rest.data;
    if (route && !frame_take(&rest, &encoded))
        return false;
    sb_arena *arena = &relay->arena;
    if (route)
        deliver(relay, route, (sb_bytes){frame, (size_t)(rest.data - frame)});
    else if (denial)
        condemn(relay, (sb_denial){arena_text(arena, denial->code), arena_text(arena, denial->message),
                                   .remedy = arena_text(arena, denial->remedy)});
    else
        relay->finished = relay->finishing;
    *stream = rest;
    return true;
}

void bridge_relay_hear_reader(bridge_relay *relay, sb_bytes bytes)
{
    if (!bytes.size)
        lose_reader(relay);
    buffer_add(&relay->from_reader, bytes.data, bytes.size);
    sb_bytes rest = buffer_bytes(&relay->from_reader);
    while (!relay->verdict.code && take_answer(relay, &rest)) {
    }
    drop_front(&relay->from_reader, relay->from_reader.size - rest.size);
}

// The request may yet succeed, so all that can be said of it is `unknown`.
static int64_t watch_deadlines(const bridge_relay *relay, bridge_client *client, int64_t now)
{
    int64_t due = INT64_MAX;
    for (struct bridge_asked *asked = client->asked; asked < client->asked + client->asked_count; asked++) {
        if (asked->deadline <= now) {
            answer_late(relay, client, asked->request_id);
            asked->deadline = TOLD;
        }
        due = SB_MIN(due, asked->deadline);
    }
    return due;
}

int64_t bridge_relay_advance(bridge_relay *relay, int64_t now)
{
    int64_t due = INT64_MAX;
    uint64_t idle = 0;
    for (size_t i = 0; i < relay->client_count; i++) {
        bridge_client *client = relay->clients[i];
        serve_client(relay, client, now, false);
        int64_t next = watch_deadlines(relay, client, now);
        due = SB_MIN(due, next);
        // An empty buffer saves the next large read its page faults, but only a few are worth keeping.
        if (!client->outbox.bytes.size && (idle += client->outbox.bytes.capacity) > IDLE_BUFFER_MAX)
            buffer_release(&client->outbox.bytes);
    }
    return due;
}

void bridge_relay_finish(bridge_relay *relay)
{
    relay->finishing = true;
    relay->finished = !relay->has_called;
    if (!relay->finished)
        frame_add(&relay->to_reader.bytes, SB_MESSAGE(&(sb_done){}));
}

void bridge_relay_release(bridge_relay *relay)
{
    while (relay->client_count)
        free_client(relay->clients[--relay->client_count]);
    buffer_release(&relay->to_reader.bytes);
    buffer_release(&relay->from_reader);
    arena_release(&relay->arena);
}
