#include "common/git/inflate.h"

#include <zlib.h>

enum { PIECE_SIZE = 8 * 1024 };

bool git_inflate(git_reader *reader, os_file file, uint64_t offset, size_t limit, sb_buffer *content)
{
    uint8_t piece[PIECE_SIZE];
    z_stream stream = {0};
    int status = inflateInit(&stream);
    buffer_resize(content, 0);
    while (status == Z_OK && content->size <= limit && git_spend(reader, PIECE_SIZE)) {
        size_t got;
        if (!stream.avail_in) {
            if (os_read_at(file, offset + stream.total_in, piece, sizeof piece, &got))
                break;
            stream.next_in = piece;
            stream.avail_in = (uInt)got;
        }
        stream.next_out = buffer_reserve(content, PIECE_SIZE);
        stream.avail_out = PIECE_SIZE;
        status = inflate(&stream, Z_NO_FLUSH);
        buffer_resize(content, stream.total_out);
    }
    inflateEnd(&stream);
    return status == Z_STREAM_END && content->size <= limit;
}

static bool take(sb_bytes *rest, uint8_t *byte)
{
    if (!rest->size)
        return false;
    *byte = *rest->data++;
    rest->size--;
    return true;
}

static bool take_size(sb_bytes *rest, uint64_t *size)
{
    uint8_t byte = 0x80;
    *size = 0;
    for (unsigned shift = 0; byte & 0x80; shift += 7) {
        if (shift > 35 || !take(rest, &byte))
            return false;
        *size |= (uint64_t)(byte & 0x7f) << shift;
    }
    return true;
}

// The order's low seven bits say which bytes of a four-byte offset and a three-byte size follow.
static bool take_range(sb_bytes *rest, uint8_t order, sb_bytes base, sb_bytes *range)
{
    uint64_t both = 0;
    for (unsigned i = 0; i < 7; i++) {
        uint8_t byte = 0;
        if (order >> i & 1 && !take(rest, &byte))
            return false;
        both |= (uint64_t)byte << 8 * i;
    }
    uint64_t offset = both & UINT32_MAX, size = both >> 32 ? both >> 32 : 0x10000;
    if (offset + size > base.size)
        return false;
    *range = (sb_bytes){base.data + offset, (size_t)size};
    return true;
}

bool git_delta_apply(sb_bytes base, sb_bytes delta, sb_buffer *result)
{
    uint64_t base_size, size;
    buffer_resize(result, 0);
    if (!take_size(&delta, &base_size) || !take_size(&delta, &size) || base_size != base.size ||
        size > GIT_OBJECT_MAX)
        return false;
    for (uint8_t order; take(&delta, &order);) {
        sb_bytes range = {delta.data, order};
        if (order & 0x80 ? !take_range(&delta, order, base, &range) : !order || order > delta.size)
            return false;
        if (!(order & 0x80))
            delta = (sb_bytes){delta.data + order, delta.size - order};
        if (range.size > size - result->size)
            return false;
        buffer_add(result, range.data, range.size);
    }
    return result->size == size;
}
