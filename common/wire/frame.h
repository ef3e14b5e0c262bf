// Frames in a buffer, for those who must not block on a channel.
#pragma once

#include "common/wire/messages.h"

enum { FRAME_PREFIX = 4 };

// Returns the size of the message, without its prefix.
size_t frame_add(sb_buffer *out, sb_message message);
// The length that the first frame claims; 0 until its prefix is there.
size_t frame_claim(sb_bytes stream);
// If the first frame is whole, gives its message's bytes and moves the stream past it.
bool frame_take(sb_bytes *stream, sb_bytes *encoded);
