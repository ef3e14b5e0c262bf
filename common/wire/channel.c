#include "common/wire/channel.h"

#include "common/wire/frame.h"

#include <string.h>

enum { BATCH = 32 * 1024, ALLOWED_MAX = 12 };

sb_channel channel_open(const char *peer, os_handle input, os_handle output)
{
    return (sb_channel){.peer = peer, .input = input, .output = output};
}

void channel_close(sb_channel *channel)
{
    if (channel->input == channel->output)
        channel->output = OS_NONE;
    os_close(&channel->input);
    os_close(&channel->output);
    buffer_release(&channel->received);
    buffer_release(&channel->unsent);
    channel->consumed = 0;
}

static SB_RESULT too_large(size_t size)
{
    return error_new(SB_FRAME_TOO_LARGE, "a frame of %zu bytes is over the limit of 16 MiB", size);
}

sb_error channel_send(sb_channel *channel, sb_message message)
{
    size_t start = channel->unsent.size, size = frame_add(&channel->unsent, message);
    if (size > SB_FRAME_MAX) {
        buffer_resize(&channel->unsent, start);
        return too_large(size);
    }
    return channel->unsent.size >= BATCH ? channel_flush(channel) : SB_OK;
}

sb_error channel_flush(sb_channel *channel)
{
    sb_error error = os_send(channel->output, buffer_bytes(&channel->unsent));
    buffer_resize(&channel->unsent, 0);
    return error;
}

sb_error channel_finish(sb_channel *channel, sb_error error)
{
    if (!error) {
        SB_TRY(SB_SEND(channel, &(sb_done){}));
        return channel_flush(channel);
    }
    SB_EACH(path, error->paths)
        SB_TRY(SB_SEND(channel, &(sb_failed_path){*path}));
    sb_failure_frame frame = {error->code,      error->message, error->remedy,
                              error->operation, error->path,    error->native};
    SB_TRY(SB_SEND(channel, &frame));
    return channel_flush(channel);
}

bool channel_has_unread(const sb_channel *channel)
{
    return channel->consumed < channel->received.size;
}

// Memory grows with the bytes that arrive, not with the length that was claimed.
static SB_RESULT gather(sb_channel *channel, size_t wanted)
{
    sb_buffer *received = &channel->received;
    while (received->size - channel->consumed < wanted) {
        if (channel->consumed) {
            memmove(received->data, received->data + channel->consumed, received->size - channel->consumed);
            buffer_resize(received, received->size - channel->consumed);
            channel->consumed = 0;
        }
        if (channel->waiting)
            channel->waiting(channel);
        size_t got = 0, room = channel->shared ? SB_MIN(wanted - received->size, BATCH) : BATCH;
        SB_TRY(
            error_unless(os_receive(channel->input, buffer_reserve(received, room), room, &got), SB_CLOSED));
        if (got == 0 && received->size)
            return error_new(SB_FRAME_TRUNCATED, "a frame from %s ends early", channel->peer);
        if (got == 0)
            return error_new(SB_CLOSED, "%s closed its channel", channel->peer);
        buffer_resize(received, received->size + got);
    }
    return SB_OK;
}

sb_error channel_receive(sb_channel *channel, sb_arena *arena, const sb_schema_getter *allowed,
                         sb_message *message)
{
    SB_TRY(gather(channel, FRAME_PREFIX));
    size_t size = load_u32(channel->received.data + channel->consumed);
    if (size > SB_FRAME_MAX)
        return too_large(size);
    SB_TRY(gather(channel, FRAME_PREFIX + size));
    sb_bytes frame = {channel->received.data + channel->consumed + FRAME_PREFIX, size};
    channel->consumed += FRAME_PREFIX + size;
    return message_decode(arena, frame, allowed, message);
}

static SB_RESULT check_in_step(const sb_channel *channel)
{
    return channel->out_of_step ? error_new(SB_ROLE_DIED, "%s can no longer be reached", channel->peer)
                                : SB_OK;
}

sb_error channel_request(sb_channel *channel, sb_message request)
{
    SB_TRY(check_in_step(channel));
    // A peer that has gone may have said why, so that is left for the reply to tell.
    sb_error error = channel_send(channel, request);
    error = error_unless(error ? error : channel_flush(channel), SB_CLOSED);
    channel->out_of_step = error && error->code != SB_FRAME_TOO_LARGE;
    return error;
}

static SB_RESULT adopt_failure(const sb_failure_frame *frame, sb_texts paths)
{
    sb_error error = error_native(frame->code, frame->operation, frame->path, frame->native, "");
    error->message = error_new(frame->code, "%s", frame->message)->message;
    return error_about(error_remedy(error, "%s", frame->remedy), paths);
}

sb_error channel_next(sb_channel *channel, sb_arena *arena, const sb_schema_getter *allowed, sb_message *item)
{
    sb_schema_getter all[ALLOWED_MAX] = {done_schema, failure_frame_schema, failed_path_schema};
    for (size_t i = 3; *allowed && i + 1 < ALLOWED_MAX; i++)
        all[i] = *allowed++;
    for (sb_texts paths = {0};;) {
        SB_TRY(check_in_step(channel));
        sb_error error = channel_receive(channel, arena, all, item);
        channel->out_of_step = error;
        if (error_is(error, SB_CLOSED) || error_is(error, SB_FRAME_TRUNCATED))
            return error_new(SB_ROLE_DIED, "%s ended without an answer", channel->peer);
        SB_TRY(error);
        if (item->schema == failure_frame_schema())
            return adopt_failure(item->body, paths);
        if (item->schema != failed_path_schema())
            break;
        SB_PUSH(arena, &paths, ((const sb_failed_path *)item->body)->path);
    }
    if (item->schema == done_schema())
        item->schema = NULL;
    return SB_OK;
}

sb_error channel_await_done(sb_channel *channel)
{
    SB_SCOPED_ARENA arena = {0};
    sb_message end;
    return channel_next(channel, &arena, (const sb_schema_getter[]){NULL}, &end);
}

sb_error channel_expect(sb_channel *channel, sb_arena *arena, sb_schema_getter schema, void *reply)
{
    sb_message item;
    SB_TRY(channel_next(channel, arena, SB_ALLOWED(schema), &item));
    if (!item.schema)
        return error_new(SB_BAD_FRAME, "%s sent no %s", channel->peer, schema()->name);
    memcpy(reply, item.body, item.schema->size);
    return channel_await_done(channel);
}

sb_error channel_tell(sb_channel *channel, sb_message request)
{
    SB_TRY(channel_request(channel, request));
    return channel_await_done(channel);
}
