// SHA-256 in pieces: by the processor's instructions where it has them, and otherwise by mbedTLS.
#pragma once

#include "common/base/digest.h"
#include "common/base/sha_blocks.h"

#include <mbedtls/md.h>

typedef struct {
    bool by_processor;
    mbedtls_md_context_t library;
    uint32_t hash[8];
    uint64_t size;
    uint8_t unfinished[SHA_BLOCK];
} sha256_state;

#define SCOPED_SHA256 __attribute__((cleanup(sha256_release))) sha256_state

// Whether to hash about this many bytes by the processor. It is asked only once that can pay.
bool sha256_prefers_processor(uint64_t size);

sha256_state sha256_begin(bool by_processor);
void sha256_add(sha256_state *state, sb_bytes bytes);
void sha256_end(sha256_state *state, uint8_t digest[SHA256_SIZE]);
void sha256_release(sha256_state *state);
