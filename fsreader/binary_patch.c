#include "fsreader/binary_patch.h"

#include <inttypes.h>
#include <string.h>
#include <zlib.h>

enum { LINE_BYTES = 52, LINE_CHARACTERS = 1 + LINE_BYTES / 4 * 5 + 1, READ_BYTES = 64 * 1024 };

typedef struct {
    z_stream stream;
    uint8_t packed[LINE_BYTES * 512]; // whole lines, so that only the last is short
} packer;

static void encode_group(uint8_t *into, uint32_t group)
{
    static const uint8_t digits[] = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz"
                                    "!#$%&()*+-;<=>?@^_`{|}~";
    for (int i = 4; i >= 0; i--, group /= 85)
        into[i] = digits[group % 85];
}

// A letter for the number of bytes, then the bytes in base 85.
static SB_RESULT write_line(patch_output *out, const uint8_t *bytes, size_t count)
{
    uint8_t padded[LINE_BYTES] = {0}, line[LINE_CHARACTERS];
    memcpy(padded, bytes, count);
    size_t size = 0;
    line[size++] = (uint8_t)(count <= 26 ? 'A' + count - 1 : 'a' + count - 27);
    for (size_t at = 0; at < count; at += 4, size += 5)
        encode_group(line + size, load_u32(padded + at));
    line[size++] = '\n';
    return patch_output_add(out, (sb_bytes){line, size});
}

static void rewind_packed(packer *pack)
{
    pack->stream.next_out = pack->packed;
    pack->stream.avail_out = sizeof pack->packed;
}

static SB_RESULT write_packed(patch_output *out, packer *pack)
{
    size_t size = sizeof pack->packed - pack->stream.avail_out;
    for (size_t at = 0; at < size; at += LINE_BYTES)
        SB_TRY(write_line(out, pack->packed + at, SB_MIN(size - at, LINE_BYTES)));
    rewind_packed(pack);
    return SB_OK;
}

static SB_RESULT cannot_compress(int status)
{
    return error_new(SB_IO, "cannot compress a patch: %s", zError(status));
}

static SB_RESULT pack_input(patch_output *out, packer *pack, bool last)
{
    int status = Z_OK;
    while (last ? status != Z_STREAM_END : pack->stream.avail_in > 0) {
        status = deflate(&pack->stream, last ? Z_FINISH : Z_NO_FLUSH);
        if (status < 0)
            return cannot_compress(status);
        if (!pack->stream.avail_out || status == Z_STREAM_END)
            SB_TRY(write_packed(out, pack));
    }
    return SB_OK;
}

static SB_RESULT pack_side(patch_output *out, packer *pack, const patch_side *side)
{
    uint8_t chunk[READ_BYTES];
    for (uint64_t at = 0; at < side->size; at += sizeof chunk) {
        size_t size = (size_t)SB_MIN(side->size - at, sizeof chunk);
        SB_TRY(side->read(side->source, at, chunk, size));
        pack->stream.next_in = chunk;
        pack->stream.avail_in = (uInt)size;
        SB_TRY(pack_input(out, pack, false));
    }
    return pack_input(out, pack, true);
}

static void packer_release(packer *pack)
{
    deflateEnd(&pack->stream);
}

static SB_RESULT write_literal(patch_output *out, const patch_side *side)
{
    __attribute__((cleanup(packer_release))) packer pack = {0};
    int status = deflateInit(&pack.stream, Z_BEST_SPEED);
    if (status != Z_OK)
        return cannot_compress(status);
    rewind_packed(&pack);
    buffer_format(out->pending, "literal %" PRIu64 "\n", side->size);
    SB_TRY(pack_side(out, &pack, side));
    buffer_add_text(out->pending, "\n");
    return SB_OK;
}

sb_error binary_patch_write(patch_output *out, const patch_side *before, const patch_side *after)
{
    buffer_add_text(out->pending, "GIT binary patch\n");
    SB_TRY(write_literal(out, after));
    return write_literal(out, before);
}
