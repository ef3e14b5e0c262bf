// Length-prefixed frames over a pair of byte streams. A request is answered by any number of frames,
// then by `done` or by a failure.
#pragma once

#include "common/os/stream.h"
#include "common/wire/messages.h"

#define SB_FRAME_MAX (16 * SB_MIB)

typedef struct sb_channel {
    const char *peer; // for messages
    os_handle input;
    os_handle output;
    sb_buffer received;
    size_t consumed;
    sb_buffer unsent;
    // A request or a reply was cut short. Going on would pair each request with another's reply.
    bool out_of_step;
    // Another process will read the input after us, so nothing past a frame is read.
    bool shared;
    // Called, if set, before each read that may block.
    void (*waiting)(struct sb_channel *channel);
} sb_channel;

sb_channel channel_open(const char *peer, os_handle input, os_handle output);
void channel_close(sb_channel *channel);

// Frames gather until there are enough of them, or until channel_flush.
SB_RESULT channel_send(sb_channel *channel, sb_message message);
SB_RESULT channel_flush(sb_channel *channel);
// Ends a reply with `done`, or with the failure if there is one, and flushes.
SB_RESULT channel_finish(sb_channel *channel, sb_error error);

// Whether a receive would find bytes that a wait on the stream does not see.
bool channel_has_unread(const sb_channel *channel);
// SB_CLOSED if the stream ends between frames. The length is checked before memory is taken for it.
SB_RESULT channel_receive(sb_channel *channel, sb_arena *arena, const sb_schema_getter *allowed,
                          sb_message *message);

SB_RESULT channel_request(sb_channel *channel, sb_message request);
// The next frame of a reply; after the last, `item->schema` is NULL. The peer's failure becomes ours.
SB_RESULT channel_next(sb_channel *channel, sb_arena *arena, const sb_schema_getter *allowed,
                       sb_message *item);
// Reads a reply of exactly one frame into `reply`, which is a struct of that table.
SB_RESULT channel_expect(sb_channel *channel, sb_arena *arena, sb_schema_getter schema, void *reply);
// Reads a reply that has no frames.
SB_RESULT channel_await_done(sb_channel *channel);
// A request whose reply has no frames.
SB_RESULT channel_tell(sb_channel *channel, sb_message request);

static inline SB_RESULT channel_ask(sb_channel *channel, sb_arena *arena, sb_message request,
                                    sb_schema_getter schema, void *reply)
{
    SB_TRY(channel_request(channel, request));
    return channel_expect(channel, arena, schema, reply);
}

#define SB_SEND(channel, ...) channel_send(channel, SB_MESSAGE(__VA_ARGS__))
#define SB_TELL(channel, ...) channel_tell(channel, SB_MESSAGE(__VA_ARGS__))
#define SB_ASK(channel, arena, request, reply) \
    channel_ask(channel, arena, SB_MESSAGE(request), SB_SCHEMA_OF(reply), reply)
