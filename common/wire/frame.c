#include "common/wire/frame.h"

size_t frame_add(sb_buffer *out, sb_message message)
{
    size_t start = out->size;
    buffer_resize(out, start + FRAME_PREFIX);
    message_encode(out, message);
    size_t size = out->size - start - FRAME_PREFIX;
    store_u32(out->data + start, (uint32_t)size);
    return size;
}

size_t frame_claim(sb_bytes stream)
{
    return stream.size < FRAME_PREFIX ? 0 : load_u32(stream.data);
}

bool frame_take(sb_bytes *stream, sb_bytes *encoded)
{
    size_t size = frame_claim(*stream);
    if (stream->size < FRAME_PREFIX || stream->size - FRAME_PREFIX < size)
        return false;
    *encoded = (sb_bytes){stream->data + FRAME_PREFIX, size};
    *stream = (sb_bytes){encoded->data + size, stream->size - FRAME_PREFIX - size};
    return true;
}
