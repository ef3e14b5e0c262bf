#include "fsreader/patch_output.h"

#include <string.h>

// The text is longer than a piece.
static size_t first_piece_size(const uint8_t *text)
{
    for (size_t size = PATCH_PIECE_BYTES; size > 0; size--)
        if (text[size - 1] == '\n')
            return size;
    // Characters stay whole, so that each piece can be escaped on its own.
    size_t size = PATCH_PIECE_BYTES;
    while (size > PATCH_PIECE_BYTES - 3 && (text[size] & 0xc0) == 0x80)
        size--;
    return size;
}

static SB_RESULT send_full_pieces(patch_output *out)
{
    sb_buffer *pending = out->pending;
    while (pending->size > PATCH_PIECE_BYTES) {
        size_t size = first_piece_size(pending->data);
        SB_TRY(out->sink(out->context, (sb_bytes){pending->data, size}));
        memmove(pending->data, pending->data + size, pending->size - size);
        buffer_resize(pending, pending->size - size);
    }
    return SB_OK;
}

sb_error patch_output_add(patch_output *out, sb_bytes text)
{
    for (size_t at = 0; at < text.size; at += PATCH_PIECE_BYTES) {
        buffer_add(out->pending, text.data + at, SB_MIN(text.size - at, PATCH_PIECE_BYTES));
        SB_TRY(send_full_pieces(out));
    }
    return SB_OK;
}

sb_error patch_output_finish(patch_output *out)
{
    SB_TRY(send_full_pieces(out));
    return out->pending->size ? out->sink(out->context, buffer_bytes(out->pending)) : SB_OK;
}
