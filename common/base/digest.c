#include "common/base/digest.h"

#include "common/base/sha256.h"
#include "common/base/text.h"
#include "common/os/system.h"

#include <string.h>
#define XXH_STATIC_LINKING_ONLY
#include <xxhash.h>

enum { PIECE_SIZE = 32 * 1024, ID_MAX = 64 };

static void hash_add(void *state, sb_bytes bytes)
{
    sha256_add(state, bytes);
}

static sb_digest hash_end(sha256_state *state)
{
    sb_digest digest = {.size = SHA256_SIZE};
    sha256_end(state, digest.bytes);
    return digest;
}

static void checksum_add(void *state, sb_bytes bytes)
{
    XXH3_128bits_update(state, bytes.data, bytes.size);
}

static SB_RESULT feed(os_file file, void (*add)(void *, sb_bytes), void *state)
{
    uint8_t piece[PIECE_SIZE];
    size_t got = sizeof piece;
    for (uint64_t offset = 0; got == sizeof piece; offset += got) {
        SB_TRY(os_read_at(file, offset, piece, sizeof piece, &got));
        add(state, (sb_bytes){piece, got});
    }
    return SB_OK;
}

sb_bytes digest_bytes(const sb_digest *digest)
{
    return (sb_bytes){digest->bytes, digest->size};
}

sb_digest digest_pair(sb_bytes first, sb_bytes second)
{
    SCOPED_SHA256 state = sha256_begin(sha256_prefers_processor(first.size + second.size));
    sha256_add(&state, first);
    sha256_add(&state, second);
    return hash_end(&state);
}

const char *digest_name(sb_arena *arena, sb_bytes bytes)
{
    sb_digest digest = digest_pair(bytes, bytes_of(""));
    return text_hex(arena, (sb_bytes){digest.bytes, 12});
}

static SB_RESULT hash_file(os_file file, uint64_t likely_size, sb_digest *digest)
{
    SCOPED_SHA256 state = sha256_begin(sha256_prefers_processor(likely_size));
    SB_TRY(feed(file, hash_add, &state));
    *digest = hash_end(&state);
    return SB_OK;
}

sb_error digest_sha256_file(os_file file, sb_digest *digest)
{
    return hash_file(file, SB_MIB, digest);
}

sb_error digest_file(os_file file, uint64_t size, sb_digest *digest)
{
    if (size <= DIGEST_SHA256_MAX)
        return hash_file(file, size, digest);
    XXH3_state_t state;
    XXH3_INITSTATE(&state);
    XXH3_128bits_reset(&state);
    SB_TRY(feed(file, checksum_add, &state));
    XXH128_canonical_t checksum;
    XXH128_canonicalFromHash(&checksum, XXH3_128bits_digest(&state));
    *digest = (sb_digest){.size = sizeof checksum.digest};
    memcpy(digest->bytes, checksum.digest, sizeof checksum.digest);
    return SB_OK;
}

const char *id_new(sb_arena *arena)
{
    uint8_t bytes[6];
    os_random(bytes, sizeof bytes);
    return text_hex(arena, (sb_bytes){bytes, sizeof bytes});
}

const char *id_new_uuid(sb_arena *arena)
{
    uint8_t bytes[16];
    os_random(bytes, sizeof bytes);
    bytes[6] = (bytes[6] & 0x0f) | 0x40;
    bytes[8] = (bytes[8] & 0x3f) | 0x80;
    const char *hex = text_hex(arena, (sb_bytes){bytes, sizeof bytes});
    return arena_format(arena, "%.8s-%.4s-%.4s-%.4s-%s", hex, hex + 8, hex + 12, hex + 16, hex + 20);
}

bool id_is_valid(const char *text)
{
    size_t size = strspn(text, "0123456789abcdef");
    return size > 0 && size <= ID_MAX && !text[size];
}
