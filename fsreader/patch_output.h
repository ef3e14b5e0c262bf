// Gathers a patch into pieces for its sink.
#pragma once

#include "fsreader/patch.h"

enum { PATCH_PIECE_BYTES = 256 * 1024 };

typedef struct {
    patch_sink sink;
    void *context;
    sb_buffer *pending; // short text may be added directly
} patch_output;

SB_RESULT patch_output_add(patch_output *out, sb_bytes text);
SB_RESULT patch_output_finish(patch_output *out);
