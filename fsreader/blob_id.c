#include "fsreader/blob_id.h"

#include "common/base/text.h"

#include <inttypes.h>
#include <mbedtls/md.h>

enum { READ_BYTES = 64 * 1024 };

static SB_RESULT checked(int status)
{
    return status ? error_new(SB_IO, "cannot compute SHA-1: mbedTLS error %d", status) : SB_OK;
}

static SB_RESULT hash_content(mbedtls_md_context_t *hash, const patch_side *side)
{
    uint8_t chunk[READ_BYTES];
    for (uint64_t at = 0; at < side->size; at += sizeof chunk) {
        size_t size = (size_t)SB_MIN(side->size - at, sizeof chunk);
        SB_TRY(side->read(side->source, at, chunk, size));
        SB_TRY(checked(mbedtls_md_update(hash, chunk, size)));
    }
    return SB_OK;
}

static SB_RESULT hash_blob(sb_arena *arena, const patch_side *side, uint8_t *digest)
{
    __attribute__((cleanup(mbedtls_md_free))) mbedtls_md_context_t hash;
    mbedtls_md_init(&hash);
    SB_TRY(checked(mbedtls_md_setup(&hash, mbedtls_md_info_from_type(MBEDTLS_MD_SHA1), 0)));
    SB_TRY(checked(mbedtls_md_starts(&hash)));
    sb_bytes header = bytes_of(arena_format(arena, "blob %" PRIu64, side->size));
    SB_TRY(checked(mbedtls_md_update(&hash, header.data, header.size + 1))); // git hashes the NUL too
    SB_TRY(hash_content(&hash, side));
    return checked(mbedtls_md_finish(&hash, digest));
}

sb_error blob_id(sb_arena *arena, const patch_side *side, const char **id)
{
    uint8_t digest[BLOB_ID_DIGITS / 2] = {0};
    if (side->mode)
        SB_TRY(hash_blob(arena, side, digest));
    *id = text_hex(arena, (sb_bytes){digest, sizeof digest});
    return SB_OK;
}
