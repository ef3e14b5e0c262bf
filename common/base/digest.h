#pragma once

#include "common/os/file.h"

enum { SHA256_SIZE = 32 };

// SHA-256 is too slow for larger files. They get an XXH128 checksum, which only has to notice edits.
#define DIGEST_SHA256_MAX (8 * SB_MIB)

typedef struct {
    uint8_t bytes[SHA256_SIZE];
    size_t size;
} sb_digest;

sb_bytes digest_bytes(const sb_digest *digest);
// The SHA-256 of the two, one after the other.
sb_digest digest_pair(sb_bytes first, sb_bytes second);
// A short name for the bytes: the first 24 hex digits of their SHA-256.
const char *digest_name(sb_arena *arena, sb_bytes bytes);
SB_RESULT digest_sha256_file(os_file file, sb_digest *digest);
// Of all that the file holds. `size` chooses the algorithm.
SB_RESULT digest_file(os_file file, uint64_t size, sb_digest *digest);

// Twelve random hex digits, for drafts, revisions and transactions.
const char *id_new(sb_arena *arena);
const char *id_new_uuid(sb_arena *arena);
// Whether the text can be an id, and so is safe as a file name.
bool id_is_valid(const char *text);
