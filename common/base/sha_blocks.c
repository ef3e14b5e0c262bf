#include "common/base/sha_blocks.h"

#include <cpuid.h>
#include <immintrin.h>

// The fractions of the cube roots of the first 64 primes.
static const uint32_t round_constants[64] = {
    0x428a2f98, 0x71374491, 0xb5c0fbcf, 0xe9b5dba5, 0x3956c25b, 0x59f111f1, 0x923f82a4, 0xab1c5ed5,
    0xd807aa98, 0x12835b01, 0x243185be, 0x550c7dc3, 0x72be5d74, 0x80deb1fe, 0x9bdc06a7, 0xc19bf174,
    0xe49b69c1, 0xefbe4786, 0x0fc19dc6, 0x240ca1cc, 0x2de92c6f, 0x4a7484aa, 0x5cb0a9dc, 0x76f988da,
    0x983e5152, 0xa831c66d, 0xb00327c8, 0xbf597fc7, 0xc6e00bf3, 0xd5a79147, 0x06ca6351, 0x14292967,
    0x27b70a85, 0x2e1b2138, 0x4d2c6dfc, 0x53380d13, 0x650a7354, 0x766a0abb, 0x81c2c92e, 0x92722c85,
    0xa2bfe8a1, 0xa81a664b, 0xc24b8b70, 0xc76c51a3, 0xd192e819, 0xd6990624, 0xf40e3585, 0x106aa070,
    0x19a4c116, 0x1e376c08, 0x2748774c, 0x34b0bcb5, 0x391c0cb3, 0x4ed8aa4a, 0x5b9cca4f, 0x682e6ff3,
    0x748f82ee, 0x78a5636f, 0x84c87814, 0x8cc70208, 0x90befffa, 0xa4506ceb, 0xbef9a3f7, 0xc67178f2};

bool sha_blocks_supported(void)
{
    unsigned a, b, c, d;
    // No processor has these instructions without SSSE3.
    return __get_cpuid_count(7, 0, &a, &b, &c, &d) && b & bit_SHA;
}

__attribute__((target("sha,ssse3"))) void sha_blocks(uint32_t hash[8], const uint8_t *blocks, size_t count)
{
    const __m128i big_endian = _mm_set_epi8(12, 13, 14, 15, 8, 9, 10, 11, 4, 5, 6, 7, 0, 1, 2, 3);
    // The instructions keep the words a to h in two registers, named here from the highest lane down.
    __m128i dcba = _mm_loadu_si128((const void *)hash), hgfe = _mm_loadu_si128((const void *)(hash + 4));
    __m128i abef = _mm_shuffle_epi32(_mm_unpacklo_epi64(hgfe, dcba), _MM_SHUFFLE(2, 3, 0, 1));
    __m128i cdgh = _mm_shuffle_epi32(_mm_unpackhi_epi64(hgfe, dcba), _MM_SHUFFLE(2, 3, 0, 1));
    for (; count; count--, blocks += SHA_BLOCK) {
        __m128i abef_before = abef, cdgh_before = cdgh, words[16];
#pragma GCC unroll 16
        for (size_t i = 0; i < 16; i++) {
            if (i < 4) {
                words[i] = _mm_shuffle_epi8(_mm_loadu_si128((const void *)(blocks + 16 * i)), big_endian);
            } else {
                __m128i older = _mm_sha256msg1_epu32(words[i - 4], words[i - 3]);
                __m128i seven_back = _mm_alignr_epi8(words[i - 1], words[i - 2], 4);
                words[i] = _mm_sha256msg2_epu32(_mm_add_epi32(older, seven_back), words[i - 1]);
            }
            // After two rounds the old abef is the new cdgh, so the registers swap parts and swap back.
            __m128i four = _mm_add_epi32(words[i], _mm_loadu_si128((const void *)(round_constants + 4 * i)));
            cdgh = _mm_sha256rnds2_epu32(cdgh, abef, four);
            abef = _mm_sha256rnds2_epu32(abef, cdgh, _mm_unpackhi_epi64(four, four));
        }
        abef = _mm_add_epi32(abef, abef_before);
        cdgh = _mm_add_epi32(cdgh, cdgh_before);
    }
    __m128i bafe = _mm_shuffle_epi32(abef, _MM_SHUFFLE(2, 3, 0, 1));
    __m128i dchg = _mm_shuffle_epi32(cdgh, _MM_SHUFFLE(2, 3, 0, 1));
    _mm_storeu_si128((void *)hash, _mm_unpackhi_epi64(bafe, dchg));
    _mm_storeu_si128((void *)(hash + 4), _mm_unpacklo_epi64(bafe, dchg));
}
