// SHA-256's block function, on the processor's SHA instructions.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { SHA_BLOCK = 64 };

// Asks the processor on every call, which a virtual machine answers slowly.
bool sha_blocks_supported(void);
// Takes `count` blocks, at any alignment, into the eight words of the hash.
void sha_blocks(uint32_t hash[8], const uint8_t *blocks, size_t count);
