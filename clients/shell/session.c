#include "clients/shell/session.h"

#include "clients/shell/connect.h"
#include "common/base/digest.h"
#include "common/base/text.h"
#include "common/os/process.h"
#include "common/wire/frame.h"

sb_error session_open(bridge_session *session)
{
    const char *address = os_variable("YCODE_SANDBOX_BRIDGE_ADDRESS");
    if (!address)
        return error_new(SB_NO_BRIDGE, "YCODE_SANDBOX_BRIDGE_ADDRESS is not set");
    os_handle stream;
    sb_message greeting;
    SB_TRY(error_wrap(connect_to_relay(address, &stream), SB_NO_BRIDGE, "the bridge is not there"));
    session->channel = channel_open("the bridge", stream, stream);
    SB_TRY(error_wrap(
        channel_receive(&session->channel, &session->arena, SB_ALLOWED(bridge_limits_schema), &greeting),
        SB_NO_BRIDGE, "there are too many connections already"));
    session->limits = *(const sb_bridge_limits *)greeting.body;
    return SB_OK;
}

static SB_RESULT add_request(bridge_session *session, unsigned operation, sb_bridge_args args)
{
    sb_bridge_request request = {BRIDGE_VERSION, id_new_uuid(&session->arena), operation, args};
    if (frame_add(&session->channel.unsent, SB_MESSAGE(&request)) > session->limits.request_bytes)
        return error_remedy(error_new(SB_LIMIT, "the path is too long for limits.bridgeRequestBytes"),
                            "Raise it in the policy.");
    session->request_id = session->request_id ? session->request_id : request.request_id;
    return SB_OK;
}

static SB_RESULT take_reply(bridge_session *session, sb_arena *arena, sb_bridge_reply *reply)
{
    sb_message message;
    sb_error error = channel_receive(&session->channel, arena, SB_ALLOWED(bridge_reply_schema), &message);
    SB_TRY(error_remedy(error_wrap(error, SB_CLOSED, "the outcome is unknown"),
                        "Look the request up with `ysb maintain broker-operation`."));
    *reply = *(const sb_bridge_reply *)message.body;
    if (reply->state == OPERATION_SUCCEEDED)
        return SB_OK;
    sb_code code = 0;
    while (error_names[code + 1] && !text_equal(error_names[code], reply->code))
        code++;
    return error_remedy(error_new(code, "%s", reply->message), "%s", reply->remedy);
}

sb_error session_ask(bridge_session *session, unsigned operation, sb_bridge_args args, sb_bridge_reply *reply)
{
    SB_TRY(add_request(session, operation, args));
    SB_TRY(error_unless(channel_flush(&session->channel), SB_CLOSED));
    return take_reply(session, &session->arena, reply);
}

static SB_RESULT damaged(const char *what)
{
    return error_remedy(error_new(SB_DAMAGED, "%s", what), "Read it again.");
}

// The chunks of one snapshot are answered in the order in which they were asked for.
static SB_RESULT fetch_chunks(bridge_session *session, const sb_bridge_reply *first, uint64_t end,
                              sb_buffer *content)
{
    uint64_t step = session->limits.chunk_bytes, count = 0;
    for (uint64_t at = first->offset + content->size; at < end && count < session->limits.concurrent;
         at += step, count++)
        SB_TRY(add_request(
            session, BRIDGE_READ_CHUNK,
            (sb_bridge_args){.snapshot = first->snapshot, .offset = at, .length = SB_MIN(step, end - at)}));
    SB_TRY(error_unless(channel_flush(&session->channel), SB_CLOSED));
    while (count--) {
        SB_SCOPED_ARENA arena = {0};
        sb_bridge_reply chunk;
        uint64_t at = first->offset + content->size;
        SB_TRY(take_reply(session, &arena, &chunk));
        if (!text_equal(chunk.snapshot, first->snapshot) || !bytes_equal(chunk.digest, first->digest) ||
            chunk.offset != at || chunk.data.size != SB_MIN(step, end - at))
            return damaged("a chunk is not the one that was asked for");
        buffer_add(content, chunk.data.data, chunk.data.size);
    }
    return SB_OK;
}

sb_error session_fetch(bridge_session *session, unsigned operation, sb_bridge_args args, sb_buffer *content)
{
    sb_bridge_reply first;
    SB_TRY(session_ask(session, operation, args, &first));
    buffer_add(content, first.data.data, first.data.size);
    uint64_t end = args.length ? SB_MIN(first.size, first.offset + args.length) : first.size;
    while (first.offset + content->size < end)
        SB_TRY(fetch_chunks(session, &first, end, content));
    if (content->size != first.size)
        return SB_OK;
    sb_digest digest = digest_pair(buffer_bytes(content), bytes_of(""));
    return bytes_equal(digest_bytes(&digest), first.digest)
               ? SB_OK
               : damaged("the content does not have its SHA-256");
}
