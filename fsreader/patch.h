// One path's change, written as `git apply` reads it.
#pragma once

#include "common/base/error.h"

// Takes the next piece of a patch. Pieces end at line ends, unless a line is longer than a piece.
typedef sb_error (*patch_sink)(void *context, sb_bytes piece);

typedef struct {
    uint32_t mode; // as git writes it: 0100644, 0100755 or 0120000; 0 where there is nothing
    uint64_t size;
    // Fills `into` with exactly `size` bytes from `offset`. A symlink's content is its target.
    sb_error (*read)(void *source, uint64_t offset, void *into, size_t size);
    void *source;
} patch_side;

typedef struct {
    const char *path;
    patch_side before;
    patch_side after;
    bool brief_binary;    // one line in place of a binary file's content, for a person to read
    const char *old_path; // if it was renamed; else NULL
    unsigned similarity;
} patch_file;

// Writes nothing if git would see no difference.
SB_RESULT patch_write(const patch_file *file, patch_sink sink, void *context);
