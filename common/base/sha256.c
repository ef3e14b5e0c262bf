#include "common/base/sha256.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

// mbedTLS hashes about this much in the time that a virtual machine takes to say what its processor has.
enum { WORTH_ASKING = 16 * 1024 };

bool sha256_prefers_processor(uint64_t size)
{
    enum { UNASKED, ABSENT, PRESENT };
    static atomic_int instructions;
    static atomic_ullong hashed;
    if (instructions == UNASKED && atomic_fetch_add(&hashed, size) + size >= WORTH_ASKING)
        instructions = sha_blocks_supported() ? PRESENT : ABSENT;
    return instructions == PRESENT;
}

sha256_state sha256_begin(bool by_processor)
{
    // The fractions of the square roots of the first eight primes.
    sha256_state state = {by_processor, .hash = {0x6a09e667, 0xbb67ae85, 0x3c6ef372, 0xa54ff53a, 0x510e527f,
                                                 0x9b05688c, 0x1f83d9ab, 0x5be0cd19}};
    if (by_processor)
        return state;
    mbedtls_md_init(&state.library);
    if (mbedtls_md_setup(&state.library, mbedtls_md_info_from_type(MBEDTLS_MD_SHA256), 0) ||
        mbedtls_md_starts(&state.library))
        abort();
    return state;
}

static void add_by_processor(sha256_state *state, const uint8_t *data, size_t size)
{
    for (size_t taken; size; data += taken, size -= taken, state->size += taken) {
        size_t held = state->size % SHA_BLOCK;
        if (!held && size >= SHA_BLOCK) {
            taken = size - size % SHA_BLOCK;
            sha_blocks(state->hash, data, size / SHA_BLOCK);
            continue;
        }
        taken = SB_MIN(size, SHA_BLOCK - held);
        memcpy(state->unfinished + held, data, taken);
        if (held + taken == SHA_BLOCK)
            sha_blocks(state->hash, state->unfinished, 1);
    }
}

void sha256_add(sha256_state *state, sb_bytes bytes)
{
    if (state->by_processor)
        add_by_processor(state, bytes.data, bytes.size);
    else if (mbedtls_md_update(&state->library, bytes.data, bytes.size))
        abort();
}

static void end_by_processor(sha256_state *state, uint8_t digest[SHA256_SIZE])
{
    static const uint8_t padding[SHA_BLOCK] = {0x80};
    uint64_t bits = __builtin_bswap64(state->size * 8);
    add_by_processor(state, padding, SHA_BLOCK - (state->size + sizeof bits) % SHA_BLOCK);
    add_by_processor(state, (const uint8_t *)&bits, sizeof bits);
    for (size_t i = 0; i < SB_COUNT(state->hash); i++)
        state->hash[i] = __builtin_bswap32(state->hash[i]);
    memcpy(digest, state->hash, SHA256_SIZE);
}

void sha256_end(sha256_state *state, uint8_t digest[SHA256_SIZE])
{
    if (state->by_processor)
        end_by_processor(state, digest);
    else if (mbedtls_md_finish(&state->library, digest))
        abort();
}

void sha256_release(sha256_state *state)
{
    if (!state->by_processor)
        mbedtls_md_free(&state->library);
}
